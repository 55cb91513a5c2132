// A frame's report in the units that users see.
#pragma once

#include <stdexcept>
#include <vector>

#include "core/report.h"
#include "lib/cudatonemap.h"

namespace tonemap::lib {

// Thrown when the statistics of a frame are asked for, and it was not measured.
class NoStatistics : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Owns the arrays that its figures point to.
class Statistics {
 public:
  Statistics(const Report& report, double time_seconds);
  Statistics(const Statistics&) = delete;
  Statistics& operator=(const Statistics&) = delete;
  ~Statistics() = default;

  const CudaTonemapStats& figures() const { return figures_; }

 private:
  std::vector<double> probe_colors_;
  std::vector<double> probe_luminance_;
  std::vector<std::uint32_t> histogram_;
  std::vector<float> curve_;
  CudaTonemapStats figures_{};
};

}  // namespace tonemap::lib

// A frame's statistics as the C struct has them.
#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "lib/cudatonemap.h"
#include "mapper/shared_mapper.h"

namespace tonemap::lib {

// Owns the arrays that its figures point to.
class Statistics {
 public:
  explicit Statistics(std::unique_ptr<TimedReport> latest);

  CudaTonemapStats figures() const;

 private:
  std::unique_ptr<TimedReport> latest_;
  std::map<std::string_view, const char*> texts_;
  std::map<std::string_view, std::vector<double>> numbers_;  // arrays of arrays are flat here
};

}  // namespace tonemap::lib

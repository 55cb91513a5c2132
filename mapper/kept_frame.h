// A copy of a host frame, whose statistics can be measured when somebody asks for them.
#pragma once

#include <vector>

#include "mapper/image.h"
#include "mapper/options/options.h"

namespace tonemap {

// Measuring SDR that is only converted takes several times as long as scaling it, and copying it a tenth as long.
class KeptFrame {
 public:
  // Whether the frame needs no analysis of its own, depends on no earlier frame, and is quicker to copy than to
  // measure.
  static bool is_worth_keeping(const Image& input, const Options& options);

  void keep(const Image& input, const Description& output, const Options& options);

  // Maps the kept frame again, with an engine of its own.
  void measure(Report& report) const;

 private:
  std::vector<std::uint8_t> bytes_;
  Image input_;
  Description output_;
  Options options_;
};

}  // namespace tonemap

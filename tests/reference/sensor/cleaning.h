// The stage before the analysis: from an input's codes to cleaner ones of the same format.
#pragma once

#include "tests/reference/sensor/denoiser.h"
#include "tests/reference/sensor/repairer.h"
#include "tests/reference/sensor/sensor.h"

namespace reference {

class Cleaner {
 public:
  Cleaner(const Encoding& input, const Options& options);

  // `nudge` is added to each code before it is rounded.
  Picture cleaned(Picture codes, double nudge);

 private:
  void clean_field(Picture& codes, std::size_t field, double nudge);
  double gain_at(int channel, int x, int y, const Plane& plane) const;
  void brighten_counts(Picture& codes) const;
  void brighten_signal(Picture& codes) const;

  Encoding input_;
  Options options_;
  FrontEnd front_end_;
  std::vector<double> corner_gains_;
  std::vector<Repairer> repairers_;  // three for each field
  std::vector<Denoiser> denoisers_;
};

}  // namespace reference

#include "tests/reference/options.h"

#include <algorithm>
#include <iterator>
#include <sstream>

namespace reference {

std::vector<double> numbers_in(std::string list) {
  std::ranges::replace_if(list, [](char letter) { return letter == '<' || letter == '>' || letter == ','; }, ' ');
  std::istringstream words(list);
  return {std::istream_iterator<double>(words), {}};
}

Options::Options(const std::string& properties) {
  std::istringstream words(
      "method=auto bins=1024 reference-white=203 source-peak=0 adaptation-time=1 strength=1 max-gain=4 "
      "local-contrast=1 metering-region=<0,0,99999,99999> range-min=-1 range-max=0 palette=gray blur=0 sharpen=0 "
      "sharpen-radius=1 sharpen-threshold=0 border=replicate border-value=0 exposure=0 saturation=1 temperature=0 "
      "target-peak=1000 crop=<0,0,99999,99999> video-direction=identity add-borders=true "
      "denoise=0 defective-pixels=false destripe=false vignetting=<> fill-color=<> lens-zoom=1 lens-view=<> "
      "tint=0 view=picture dehaze=0 black-level=-1 white-level=0 decompand=<> channel-gains=<1,1,1> color-matrix=<> " +
      properties);
  for (std::string word; words >> word;) values_[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
}

double Options::number(const std::string& name) const { return std::stod(text(name)); }

std::optional<double> Options::range_min() const {
  return number("range-min") >= 0 ? std::optional(number("range-min")) : std::nullopt;
}

Region Options::region(const std::string& name, int width, int height) const {
  const std::vector<double> numbers = numbers_in(text(name));
  const auto at = [&](std::size_t index) { return static_cast<int>(numbers.at(index)); };
  const Region region{at(0), at(1), at(2), at(3)};
  return {region.x, region.y, std::min(region.width, width - region.x), std::min(region.height, height - region.y)};
}

}  // namespace reference

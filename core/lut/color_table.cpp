#include "core/lut/color_table.h"

#include <initializer_list>

namespace tonemap {
namespace {

// A 1D table through evenly spaced colours, which are given as 8-bit codes.
std::shared_ptr<const ColorTable> gradient(std::initializer_list<Weights> colors) {
  auto table = std::make_shared<ColorTable>();
  table->size = static_cast<int>(colors.size());
  for (const Weights& color : colors) table->append({color[0] / 255, color[1] / 255, color[2] / 255});
  return table;
}

}  // namespace

ColorTableView ColorTable::view(const float* copy) const {
  ColorTableView result{copy, size, cubic, domain_low};
  for (int channel = 0; channel < 3; ++channel) {
    result.index_per_value[channel] = static_cast<float>(size - 1) / (domain_high[channel] - domain_low[channel]);
  }
  return result;
}

std::shared_ptr<const ColorTable> palette_table(Palette palette) {
  // clang-format off
  static const std::array<std::shared_ptr<const ColorTable>, kPalettes.size()> kTables{
      nullptr,
      gradient({{255, 255, 255}, {0, 0, 0}}),
      gradient({{0, 0, 0}, {28, 0, 112}, {112, 0, 156}, {182, 18, 140}, {224, 66, 56}, {244, 122, 0}, {254, 180, 0},
                {255, 228, 70}, {255, 255, 255}}),
      // Points of Turbo, by Anton Mikhailov (Google, 2019).
      gradient({{48, 18, 59}, {64, 64, 162}, {70, 107, 227}, {66, 148, 255}, {40, 188, 235}, {24, 221, 194},
                {50, 242, 152}, {109, 254, 98}, {164, 252, 60}, {203, 237, 52}, {236, 209, 58}, {253, 174, 53},
                {251, 129, 34}, {236, 83, 15}, {210, 49, 5}, {172, 23, 1}, {122, 4, 3}}),
  };
  // clang-format on
  return kTables.at(static_cast<std::size_t>(palette));
}

}  // namespace tonemap

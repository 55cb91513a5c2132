// Any bytes as a .cube file. One that is accepted must be safe to look colours up in.
#include <cstdlib>
#include <sstream>
#include <stdexcept>

#include "core/lut/color_table.h"
#include "core/pixel/lanes.h"

// NOLINTNEXTLINE(*-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::istringstream text(std::string(data, data + size));
  tonemap::ColorTable table;
  try {
    table = tonemap::parse_cube(text, "fuzz");
  } catch (const std::runtime_error& refusal) {
    if (!std::string_view(refusal.what()).starts_with("fuzz:")) std::abort();
    return 0;
  }
  for (const float value : {0.0F, 0.3F, 1.0F}) {
    const tonemap::ColorTableView shaper =
        table.shaper ? table.shaper->view(table.shaper->entries.data()) : tonemap::ColorTableView{};
    const auto color =
        tonemap::lanes::look_up(table.view(table.entries.data()),
                                tonemap::lanes::shape(shaper, tonemap::lanes::Triple<float>{value, 1 - value, value}));
    if (!(color.first >= 0 && color.second <= 1)) std::abort();
  }
  return 0;
}

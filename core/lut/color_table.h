// Tables from RGB to RGB: `.cube` files and the built-in palettes.
#pragma once

#include <array>
#include <istream>
#include <string>
#include <vector>

#include "core/pixel/pixel_params.h"
#include "core/settings/settings.h"

namespace tonemap {

struct ColorTable {
  int size = 0;
  bool cubic = false;
  Weights domain_low{0, 0, 0};
  Weights domain_high{1, 1, 1};
  std::vector<float> entries;                // kEntryFloats floats per entry; the red index varies fastest
  std::shared_ptr<const ColorTable> shaper;  // an optional 1D table that is applied before this one

  void append(const Weights& color) { entries.insert(entries.end(), {color[0], color[1], color[2], 0}); }

  // A view for the shader, which reads the entries from `copy`, the engine's own copy of them.
  ColorTableView view(const float* copy) const;
};

// Throws std::runtime_error, whose text starts with "name:line:".
ColorTable parse_cube(std::istream& text, const std::string& name);

// As parse_cube(), from a regular file.
std::shared_ptr<const ColorTable> read_cube_file(const char* path);

// A 1D table that colours a grey. Null for Palette::kGray.
std::shared_ptr<const ColorTable> palette_table(Palette palette);

}  // namespace tonemap

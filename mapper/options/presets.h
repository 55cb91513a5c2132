// The stock presets, and what applying any preset means.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mapper/options/options.h"

namespace tonemap {

// A property's name, and its value as set_by_name() takes it.
struct Assignment {
  std::string name;
  std::string value;
  bool operator==(const Assignment&) const = default;
};

struct StockPreset {
  const char* name;
  const char* comment;
  std::string_view choices;  // name=value, with a space between two

  // Every stock preset sets the same properties, so that applying one undoes another.
  std::vector<Assignment> assignments() const;
};

std::span<const StockPreset> stock_presets();

// Null if there is none of that name.
const StockPreset* find_stock_preset(std::string_view name);

// A preset that names no sensor undoes the choice of the preset before it, but never a choice of the user's. These
// throw std::runtime_error.
void apply_preset(Options& options, std::span<const Assignment> assignments);
void apply_stock_preset(Options& options, std::string_view name);

// A stored preset carries the release whose meaning its values have. Those of 1.0.0 and 1.1.0 carry none.
inline constexpr const char* kPresetFormat = "1.3.0";

// Rewrites a stored preset, so that it means today what it meant to the release that saved it.
void migrate_preset(std::vector<Assignment>& assignments, std::string_view format);

}  // namespace tonemap

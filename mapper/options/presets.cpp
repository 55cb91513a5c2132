#include "mapper/options/presets.h"

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "mapper/options/text.h"

namespace tonemap {
namespace {

// A stock preset that does not name one of these sets it to its default.
constexpr std::array kPresetProperties{
    "method",  "adaptation-time", "strength",          "max-gain",   "palette", "local-contrast",   "dehaze",  "blur",
    "sharpen", "sharpen-radius",  "sharpen-threshold", "saturation", "denoise", "defective-pixels", "destripe"};

constexpr auto kStockPresets = std::to_array<StockPreset>({
    {"film", "Graded video: keeps the grade and adapts slowly", "method=natural adaptation-time=2"},
    {"webcam", "Faces against a window: lifts shadows, with gentle detail",
     "method=adaptive adaptation-time=0.7 local-contrast=0.5 sharpen=0.3 sharpen-threshold=4"},
    {"low-light", "Dim, noisy scenes: more gain, with grain and colour noise held down",
     "method=adaptive adaptation-time=1.5 max-gain=12 local-contrast=0 saturation=0.85 denoise=1"},
    {"thermal", "Thermal sensors: automatic gain, strong detail without noise or stripes, and the iron palette",
     "method=adaptive adaptation-time=1.5 local-contrast=1.5 palette=iron sensor=thermal denoise=1 destripe=true"},
    {"log", "Log footage: leaves the codes as they are, for the table in lut-file", "method=none"},
    {"fog", "Haze and fog: stretches the picture to black and white", "method=adaptive adaptation-time=1.5 dehaze=1"},
    {"night", "Raw sensors at night: much gain, denoising, and no hot pixels",
     "method=adaptive adaptation-time=1.5 max-gain=16 local-contrast=0.5 saturation=0.85 denoise=1 "
     "defective-pixels=true"},
});

}  // namespace

std::vector<Assignment> StockPreset::assignments() const {
  std::vector<Assignment> all;
  std::istringstream words{std::string(choices)};
  for (Assignment own; std::getline(words >> std::ws, own.name, '=') && words >> own.value;) all.push_back(own);
  for (const char* property : kPresetProperties) {
    if (std::ranges::count(all, property, &Assignment::name) == 0) all.push_back({property, get_by_name({}, property)});
  }
  return all;
}

std::span<const StockPreset> stock_presets() { return kStockPresets; }

const StockPreset* find_stock_preset(std::string_view name) {
  const auto* found = std::ranges::find(kStockPresets, name, &StockPreset::name);
  return found == kStockPresets.end() ? nullptr : found;
}

void apply_preset(Options& options, std::span<const Assignment> assignments) {
  const Sensor own_sensor = options.own_sensor;
  options.sensor = own_sensor;
  for (const auto& [name, value] : assignments) set_by_name(options, name, value);
  options.own_sensor = own_sensor;
}

void apply_stock_preset(Options& options, std::string_view name) {
  if (const StockPreset* preset = find_stock_preset(name)) {
    apply_preset(options, preset->assignments());
    return;
  }
  std::string names;
  for (const StockPreset& preset : kStockPresets) names += " " + std::string(preset.name);
  throw std::runtime_error("There is no preset called " + std::string(name) + "; the presets are" + names);
}

// Before 1.3.0, range-min=0 was automatic beside range-max=0, and in 1.1.0 beside any range-max. The presets of 1.1.0
// are told from those of 1.0.0 by their `sensor`.
void migrate_preset(std::vector<Assignment>& assignments, std::string_view format) {
  if (!format.empty() && format != "1.2.0") return;
  const auto named = [&](const char* name) { return std::ranges::find(assignments, name, &Assignment::name); };
  const auto low = named("range-min");
  const auto high = named("range-max");
  const bool is_of_1_1 = format.empty() && named("sensor") != assignments.end();
  const bool has_fixed_top = high != assignments.end() && high->value != "0";
  if (low != assignments.end() && low->value == "0" && (is_of_1_1 || !has_fixed_top)) low->value = "-1";
}

}  // namespace tonemap

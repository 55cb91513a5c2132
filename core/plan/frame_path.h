// Which code ran for a frame, for logs and for tests.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "core/settings/settings.h"

namespace tonemap {

// All names are string literals, so recording a path allocates nothing.
struct FramePath {
  // Two fields with every stage and filter need 48.
  static constexpr int kMostStages = 56;

  Method method = Method::kAuto;     // never kAuto once a frame has run
  std::string_view shader_shortcut;  // the shader's quick path on both engines, if it has one
  std::string_view why_general;      // why the GPU's general remap kernel drew the whole frame, if it did
  std::array<std::string_view, kMostStages> stage_names{};
  int stage_count = 0;

  void add_stage(std::string_view name) { stage_names.at(stage_count++) = name; }

  // In the order in which they ran. A stage that is specialised has its variant after a slash.
  std::span<const std::string_view> stages() const { return std::span(stage_names).first(stage_count); }

  bool operator==(const FramePath&) const = default;
};

}  // namespace tonemap

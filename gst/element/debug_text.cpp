#include "gst/element/debug_text.h"

#include <array>
#include <sstream>

namespace tonemap::gst {

std::string describe(const VideoFormat& format, Memory memory) {
  constexpr std::array kMemoryNames{"system", "CUDA", "NVMM"};
  const Colorimetry& colors = format.colorimetry;
  std::ostringstream text;
  text << format.pixels->name << " (" << (format.is_dolby ? "Dolby Vision, " : "") << colors.function().name;
  if (colors.transfer == Transfer::kGamma) text << ' ' << colors.gamma;
  if (format.pixels->color_components() == 3) {
    const char* other_primaries = colors.primaries == kRec2020 ? "BT.2020" : "other";
    text << ", " << (colors.primaries == kRec709 ? "BT.709" : other_primaries) << " primaries";
  }
  if (format.pixels->family == Family::kYuv && !format.is_dolby) text << ", Kr " << colors.kr << ", Kb " << colors.kb;
  text << (colors.full_range ? ", full" : ", limited") << " range, "
       << kMemoryNames.at(static_cast<std::size_t>(memory)) << " memory)";
  return text.str();
}

std::string describe(const FramePath& path) {
  std::ostringstream text;
  text << "Method " << kMethods.at(static_cast<std::size_t>(path.method)).nick << " runs";
  for (const std::string_view stage : path.stages()) text << ' ' << stage;
  if (!path.shader_shortcut.empty()) text << "; the shader's shortcut is " << path.shader_shortcut;
  if (!path.why_general.empty()) text << "; the remap is the general one, because " << path.why_general;
  return text.str();
}

}  // namespace tonemap::gst

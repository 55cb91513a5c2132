#include "cpu/render/fine_tables.h"

#include <utility>

#include "core/plan/table_shading.h"

namespace tonemap::cpu {
namespace {

constexpr auto kLeastKeyBits = std::bit_cast<std::uint32_t>(FineTables::kLeastKey);

// The luminance in the middle of a node of the curve, as a share of the highest. The first node is black.
float share_at(std::uint32_t node) {
  const auto key = std::bit_cast<float>(kLeastKeyBits + (((2 * node) + 1) << (FineTables::kKeyShift - 1U)));
  return node == 0 ? 0 : (key - FineTables::kLeastKey) / FineTables::kTopLight;
}

// Whether all the R'G'B' that a picture's codes can give lies within the EOTF's table.
bool stays_in_table(const Picture& picture, const ChromaToRgb& matrix) {
  const auto& [luma, cb, cr, alpha] = picture.components;
  const float most_chroma = std::max(-cb.value_of(0), cb.value_of(static_cast<float>(cb.max_code)));
  const float reach =
      most_chroma * std::max({matrix.red_per_cr, matrix.blue_per_cb, -matrix.green_per_cb - matrix.green_per_cr});
  constexpr float kMargin = 0.001F;
  return luma.value_of(0) - reach > FineTables::kLowestSignal + kMargin &&
         luma.value_of(static_cast<float>(luma.max_code)) + reach < FineTables::kHighestSignal - kMargin;
}

}  // namespace

FineTables::FineTables(const StreamPlan& stream) {
  if (!stream.uses_quick_paths || !stream.input.colorimetry.function().is_hdr()) return;
  light_.resize(static_cast<std::size_t>((kHighestSignal - kLowestSignal) * kLightNodesPerSignal));
  for (std::size_t node = 0; node < light_.size(); ++node) {
    const float signal = lanes::saturate(kLowestSignal + (static_cast<float>(node) / kLightNodesPerSignal));
    light_[node] = kTopLight * lanes::interpolate(stream.transfer_table.data(), signal);
  }
  curve_.resize(((std::bit_cast<std::uint32_t>(kTopLight) - kLeastKeyBits) >> kKeyShift) + 1);
  positions_.resize(curve_.size());
}

bool FineTables::fit(const RenderPlan& plan, const FieldPlan& field) const {
  const auto has_row_pairs = [](const Picture& picture) {
    return picture.chroma_shift_y == 1 && picture.height() == 2 * picture.components[1].height;
  };
  return !light_.empty() && suits_table_shading(plan, step::kCameraGamut | step::kToGamma | step::kToSrgb) &&
         has_row_pairs(field.source) && has_row_pairs(field.target) &&
         field.source.components[0].storage == Storage::kU16 && field.target.components[3].plane == nullptr &&
         !field.target.smooths_chroma && stays_in_table(field.source, plan.pixel.decode.matrix);
}

void FineTables::fill_curve(const PixelParams& pixel, const ToneTables& tone) {
  const LevelOfShare level_of(pixel);
  if (std::exchange(top_level_, level_of.top_level) != level_of.top_level) {
    for (std::uint32_t node = 0; node < positions_.size(); ++node) {
      positions_[node] = lanes::light_position(level_of(share_at(node)));
    }
  }
  constexpr std::uint32_t kMask = kMostWhitening;
  std::ranges::transform(positions_, curve_.begin(), [&](float position) {
    const auto luminance = std::bit_cast<std::uint32_t>(lanes::interpolate(tone.curve.data(), position));
    return std::bit_cast<float>(((luminance + (kMask / 2)) & ~kMask) |
                                nearest(lanes::whitening_at(tone.whitening, position) * kMostWhitening));
  });
}

}  // namespace tonemap::cpu

#include "core/format/color_tags.h"

namespace tonemap {
namespace {

constexpr int kTallestSdRows = 576;

}  // namespace

Colorimetry resolve_colorimetry(const ColorTags& tags, const PixelFormat& format, int height) {
  if (format.family == Family::kBayer) return {.transfer = Transfer::kLinear, .gamma = 1, .full_range = true};
  Colorimetry result;
  result.transfer = tags.transfer.value_or(format.is_float() ? Transfer::kLinear : Transfer::kGamma);
  result.gamma = result.transfer == Transfer::kLinear ? 1 : tags.gamma;
  result.full_range = format.is_float() || tags.full_range.value_or(format.family != Family::kYuv);
  if (format.family == Family::kGray) return result;

  const bool hdr = is_hdr(result.transfer);
  result.primaries = tags.primaries.value_or(hdr ? kRec2020 : kRec709);
  if (format.family == Family::kRgb) return result;

  const bool is_hd = height > kTallestSdRows;
  const LumaWeights sdr_luma = is_hd ? kBt709Luma : kBt601Luma;
  const LumaWeights luma = tags.matrix.value_or(hdr ? kBt2020Luma : sdr_luma);
  const ChromaSiting siting = tags.siting.value_or(ChromaSiting{is_hd, false});
  result.kr = luma.kr;
  result.kb = luma.kb;
  result.cosited_x = format.chroma_shift_x > 0 && siting.cosited_x;
  result.cosited_y = format.chroma_shift_y > 0 && siting.cosited_y;
  return result;
}

bool holds_counts_by_default(const PixelFormat& format, const Colorimetry& colorimetry) {
  return format.family == Family::kGray && format.depth_bits > 8 && !format.is_float() && !is_hdr(colorimetry.transfer);
}

}  // namespace tonemap

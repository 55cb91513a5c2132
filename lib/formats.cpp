#include "lib/formats.h"

#include <stdexcept>
#include <string>

namespace tonemap::lib {
namespace {

constexpr ChromaSiting kMpeg2Siting{true, false};

ColorTags tags_of(const Image& image, const StatedColors& colors) {
  const Family family = image.pixels().family;
  ColorTags tags = colors.tags;
  // A name such as bt2100-pq describes Y'CbCr, and sRGB describes RGB. On any other kind of format, its range is
  // ignored. So is the range that came with a Y'CbCr matrix, once a decoder has converted the frame to RGB.
  const bool is_other_family = colors.describes_rgb != (family == Family::kRgb) || family == Family::kGray;
  if ((colors.is_convention && is_other_family) || (family == Family::kRgb && tags.matrix)) tags.full_range.reset();
  if (image.format.implies_full_range) tags.full_range = true;
  tags.siting = image.siting;
  return tags;
}

// Profile 5 has no colours but those of its metadata. Profile 8 is reshaped only if its base layer is HLG.
bool is_reshaped(const Image& input, const ColorTags& tags, const DolbyMetadata* dolby) {
  return dolby != nullptr && input.pixels().family == Family::kYuv &&
         (dolby->profile == DolbyProfile::k5 || tags.transfer == Transfer::kHlg);
}

void resolve_input(const Image& input, const Options& options, const DolbyMetadata* dolby, Formats& formats) {
  ColorTags tags = tags_of(input, options.input_colors.value_or(input.colors));
  formats.input.is_dolby = is_reshaped(input, tags, dolby);
  if (formats.input.is_dolby) {
    tags = {.transfer = Transfer::kPq,
            .full_range = true,
            .siting = dolby->profile == DolbyProfile::k5 ? kMpeg2Siting : tags.siting};
  }
  Colorimetry& colorimetry = formats.input.colorimetry;
  colorimetry = resolve_colorimetry(tags, input.pixels(), input.size.height);
  if (!tags.transfer && holds_counts_by_default(input.pixels(), colorimetry)) colorimetry = kCountsColorimetry;
  formats.has_transfer = tags.transfer || colorimetry.transfer != Transfer::kGamma;
}

// The transfer follows the input and not the output's format, so that every format shows the same picture.
void choose_transfer(const Formats& formats, Family family, ColorTags& tags) {
  const Colorimetry& input = formats.input.colorimetry;
  const bool is_power_law =
      formats.has_transfer ? input.transfer == Transfer::kGamma || is_hdr(input.transfer) : family == Family::kYuv;
  tags.transfer = is_power_law ? Transfer::kGamma : Transfer::kSrgb;
  tags.gamma = input.transfer == Transfer::kGamma ? input.gamma : kDisplayGamma;
}

// The input's siting needs no resampling, but SDR players ignore the top-left siting of HDR10.
ChromaSiting free_siting(const Formats& formats) {
  const Colorimetry& input = formats.input.colorimetry;
  if (formats.input.pixels->chroma_shift_x == 0 || (input.cosited_y && !formats.is_sdr_input())) return kMpeg2Siting;
  return {input.cosited_x, input.cosited_y};
}

void resolve_output(const Image& output, const Options& options, Formats& formats) {
  const PixelFormat& pixels = output.pixels();
  ColorTags tags = tags_of(output, output.colors);
  if (!tags.transfer) choose_transfer(formats, pixels.family, tags);
  const bool is_hdr_output = tags.transfer && is_hdr(*tags.transfer);
  if (is_hdr_output && pixels.depth_bits < kLeastHdrBits) {
    throw std::runtime_error("PQ and HLG output need 10 bits or more, but the format is " + std::string(pixels.name));
  }
  if (!tags.matrix && !is_hdr_output) tags.matrix = output.format.implies_full_range ? kBt601Luma : kBt709Luma;
  if (!tags.siting) tags.siting = free_siting(formats);
  formats.output.colorimetry = resolve_colorimetry(tags, pixels, output.size.height);
  if (pixels.is_float()) formats.output.normalization = options.normalization;
}

}  // namespace

bool Formats::is_sdr_input() const {
  return !is_hdr(input.colorimetry.transfer) && !input.pixels->is_float() && input.pixels->family != Family::kBayer;
}

Formats resolve_formats(const Image& input, const Image& output, const Options& options, const DolbyMetadata* dolby) {
  Formats formats{{input.format.pixels}, {output.format.pixels}};
  resolve_input(input, options, dolby, formats);
  resolve_output(output, options, formats);
  // Untagged input is given the output's transfer function, so that its codes pass through unchanged.
  if (!formats.has_transfer && formats.output.colorimetry.transfer == Transfer::kSrgb) {
    formats.input.colorimetry.transfer = Transfer::kSrgb;
  }
  return formats;
}

}  // namespace tonemap::lib

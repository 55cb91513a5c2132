#include "mapper/formats/reading.h"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>

#include "core/format/camera_log.h"

namespace tonemap {
namespace {

constexpr int kTallestSdRows = 576;
constexpr int kNarrowestHdColumns = 1280;  // a film's 1280x536 has fewer rows than PAL
constexpr ChromaSiting kMpeg2Siting{true, false};
constexpr ChromaSiting kJpegSiting{false, false};

bool is_hd(Size size) { return size.height > kTallestSdRows || size.width >= kNarrowestHdColumns; }

// The stated tags, without a range that was meant for another family of formats. A name such as bt2100-pq describes
// Y'CbCr, and sRGB describes RGB. A decoder that converts to RGB leaves the tags of its Y'CbCr on the frame.
ColorTags tags_for(const NamedFormat& format, const StatedColors& colors) {
  ColorTags tags = colors.tags;
  const bool is_rgb = format.pixels->family == Family::kRgb;
  const bool describes_rgb = tags.matrix == h273::kRgbMatrix;
  const bool is_yuv_named_as_rgb = format.pixels->family == Family::kYuv && describes_rgb && colors.is_convention;
  if (is_yuv_named_as_rgb || (is_rgb && h273::is_stated(tags.matrix))) tags.full_range.reset();
  if (format.implies_full_range) tags.full_range = true;
  return tags;
}

// Fills in what is not stated. PQ and HLG imply BT.2020, floats are linear, and an SDR matrix follows the frame's size.
ColorTags completed(ColorTags tags, const PixelFormat& pixels, Size size) {
  const bool hdr = h273::is_hdr(tags.transfer);
  const int sdr_matrix = is_hd(size) ? h273::kBt709 : h273::kBt601;
  if (!h273::is_stated(tags.transfer)) tags.transfer = pixels.is_float() ? h273::kLinear : h273::kBt709;
  if (!h273::is_stated(tags.primaries)) tags.primaries = hdr ? h273::kBt2020 : h273::kBt709;
  if (!h273::is_stated(tags.matrix)) tags.matrix = hdr ? h273::kBt2020 : sdr_matrix;
  if (pixels.family != Family::kYuv) tags.matrix = h273::kRgbMatrix;
  if (pixels.family == Family::kGray) tags.primaries = h273::kBt709;
  tags.full_range = pixels.is_float() || tags.full_range.value_or(pixels.family != Family::kYuv);
  return tags;
}

Colorimetry sited(Colorimetry colorimetry, const PixelFormat& pixels, ChromaSiting siting) {
  colorimetry.cosited_x = pixels.chroma_shift_x > 0 && siting.cosited_x;
  colorimetry.cosited_y = pixels.chroma_shift_y > 0 && siting.cosited_y;
  return colorimetry;
}

bool asks_for_table_alone(const Options& options) { return options.method == Method::kNone && options.lut; }

ColorTags stated_input_tags(const Description& input, const Options& options) {
  if (input.pixels().family == Family::kBayer) return {.transfer = h273::kLinear};  // whatever the driver says
  ColorTags tags = tags_for(input.format, options.input_colors.value_or(input.colors));
  // On grey, input-colorimetry says that the frame is a picture and not counts, which has no bearing on its range.
  if (options.input_colors && input.pixels().family == Family::kGray) tags.full_range.reset();
  // Before a table, a name only says that the codes are not to be converted, whatever their range and matrix.
  if (options.input_colors && options.input_colors->is_convention && asks_for_table_alone(options) &&
      !h273::is_hdr(tags.transfer)) {
    const ColorTags own = tags_for(input.format, input.colors);
    if (own.full_range) tags.full_range = own.full_range;
    if (h273::is_stated(own.matrix)) tags.matrix = own.matrix;
  }
  if (!options.input_colors && h273::is_hdr(input.preferred_transfer)) tags.transfer = input.preferred_transfer;
  return tags;
}

// Whether grey is a sensor's counts: it is deep, or the user has given its levels. Camera drivers tag raw frames as SDR
// in any range, so an SDR tag is believed only on what a video decoder gives: a recording in limited range, of fewer
// than 16 bits.
bool holds_counts(const Description& input, const ColorTags& tags, const Options& options) {
  const PixelFormat& pixels = input.pixels();
  const bool is_video = !input.is_live && tags.full_range == false && pixels.depth_bits < 16;
  const bool has_levels = options.range_min_counts >= 0 || options.range_max_counts > 0 ||
                          options.black_level_counts >= 0 || options.white_level_counts > 0 ||
                          options.decompand.count > 0;
  return pixels.family == Family::kGray && !options.input_colors && !h273::is_hdr(tags.transfer) &&
         (has_levels || (pixels.depth_bits > 8 && !is_video));
}

// Profile 5 has no colours but those of its metadata. Profile 8 is reshaped only if its base layer is HLG.
bool is_reshaped(const Description& input, const ColorTags& tags) {
  return input.dolby && input.pixels().family == Family::kYuv &&
         (input.dolby == DolbyProfile::k5 || tags.transfer == h273::kHlg);
}

void refuse_camera_log(const char* input) {
  throw std::runtime_error(std::string("camera-log is for video that was recorded in log, but the input is ") + input);
}

// Cameras tag log with any transfer and primaries, so those are replaced by harmless ones.
ColorTags tags_of_log(const Description& input, ColorTags tags, const Options& options) {
  if (input.pixels().family == Family::kBayer) refuse_camera_log("Bayer");
  if (holds_counts(input, tags, options)) refuse_camera_log("a sensor's counts");
  if (input.dolby) refuse_camera_log("Dolby Vision");
  tags.transfer = h273::kBt709;
  if (tags.matrix != h273::kMatrixFromPrimaries) tags.primaries = h273::kBt709;
  return tags;
}

// Whether the user has changed a setting that acts on SDR only through the adaptive curve.
bool tunes_adaptive_curve(const Settings& settings) {
  static const Settings kDefaults;
  return settings.strength != kDefaults.strength || settings.max_gain != kDefaults.max_gain ||
         settings.local_contrast != kDefaults.local_contrast || settings.dehaze != kDefaults.dehaze;
}

// A recording has been exposed and graded on purpose, whereas a live camera's shadows are worth lifting.
Treatment treatment_of(const Reading& reading, const Description& input, const Options& options) {
  if (options.hdr_only && reading.is_sdr()) return Treatment::kSpared;
  const bool is_finished = reading.format.colorimetry.function().is_for_sdr_display() && !input.is_live;
  return is_finished && options.method == Method::kAuto && !tunes_adaptive_curve(options) ? Treatment::kConverted
                                                                                          : Treatment::kMapped;
}

// Grey floats are read as RGB whose channels are one sample, but must be written as luma.
const PixelFormat* as_written(const PixelFormat& pixels) {
  const auto as_grey = [](const char* name) {
    PixelFormat grey = *format_named(name).pixels;
    grey.family = Family::kGray;
    return grey;
  };
  static const std::array kGreys{as_grey("GRAY_F16LE"), as_grey("GRAY_F32LE")};
  const auto* grey = std::ranges::find(kGreys, pixels.name, &PixelFormat::name);
  return grey == kGreys.end() ? &pixels : grey;
}

// The transfer follows the input and not the output's format, so that every format shows the same picture.
int free_transfer(const Reading& input, Family family) {
  const Colorimetry& colorimetry = input.format.colorimetry;
  if (!input.has_transfer) return family == Family::kYuv ? h273::kBt709 : h273::kSrgb;
  if (colorimetry.function().is_hdr()) return h273::kBt709;
  if (colorimetry.transfer != Transfer::kGamma) return h273::kSrgb;
  return colorimetry.gamma == kDisplayGamma ? h273::kBt709 : input.tags.transfer;
}

}  // namespace

Reading read_input(const Description& input, const Options& options) {
  const PixelFormat& pixels = input.pixels();
  ColorTags stated = stated_input_tags(input, options);
  if (options.camera_log != nullptr) stated = tags_of_log(input, stated, options);
  ChromaSiting siting = input.siting.value_or(ChromaSiting{is_hd(input.size), false});
  Reading reading{.format = {.pixels = &pixels,
                             .is_dolby = is_reshaped(input, stated),
                             .was_premultiplied = pixels.is_float() && input.was_premultiplied}};
  if (reading.format.is_dolby && input.dolby == DolbyProfile::k5) {
    stated = {.transfer = h273::kPq};
    siting = kMpeg2Siting;
  }
  const bool is_counts = options.camera_log == nullptr && holds_counts(input, stated, options);
  reading.tags = completed(is_counts ? ColorTags{} : stated, pixels, input.size);
  reading.has_transfer = h273::is_stated(stated.transfer) || pixels.is_float() || is_counts;
  // Dolby Vision's metadata takes the codes to full-range PQ, whatever the base layer is.
  constexpr ColorTags kReshapedTags{h273::kBt2020, h273::kPq, h273::kBt2020, true};
  Colorimetry& colorimetry = reading.format.colorimetry;
  colorimetry = sited(colorimetry_of(reading.format.is_dolby ? kReshapedTags : reading.tags), pixels, siting);
  if (is_counts) colorimetry.transfer = Transfer::kCounts;
  if (options.camera_log != nullptr) {
    colorimetry.transfer = Transfer::kCameraLog;
    colorimetry.camera_log = options.camera_log;
    if (pixels.family != Family::kGray) colorimetry.primaries = options.camera_log->primaries;
  }
  reading.treatment = treatment_of(reading, input, options);
  reading.feeds_table = reading.treatment == Treatment::kMapped && colorimetry.function().is_for_sdr_display() &&
                        asks_for_table_alone(options);
  reading.ignores_table = reading.treatment == Treatment::kSpared && options.lut;
  return reading;
}

ColorTags free_tags(const Reading& input, const NamedFormat& output) {
  const Family family = output.pixels->family;
  const int yuv_matrix = output.implies_full_range ? h273::kBt601 : h273::kBt709;
  return {h273::kBt709, free_transfer(input, family), family == Family::kRgb ? h273::kRgbMatrix : yuv_matrix,
          family != Family::kYuv || output.implies_full_range};
}

ChromaSiting free_siting(const Reading& input, const ColorTags& output) {
  const Colorimetry& colorimetry = input.format.colorimetry;
  if (input.format.pixels->chroma_shift_x == 0) {
    // Encoders seldom write the siting, and a decoder then assumes that of its standard: JPEG's, or that of MPEG video.
    return output.full_range == true && output.matrix == h273::kBt601 ? kJpegSiting : kMpeg2Siting;
  }
  // The input's siting needs no resampling, but SDR players ignore the top-left siting of HDR10.
  return colorimetry.cosited_y && !input.is_sdr() ? kMpeg2Siting
                                                  : ChromaSiting{colorimetry.cosited_x, colorimetry.cosited_y};
}

std::optional<ColorTags> code_keeping_tags(const Reading& input, const PixelFormat& output) {
  const bool stays_yuv = input.format.pixels->family == Family::kYuv && output.family == Family::kYuv;
  const bool is_plain = shows_as_bt709(input.format.colorimetry.primaries) && !input.may_be_hdr();
  if (input.treatment == Treatment::kMapped || !stays_yuv || !is_plain) return std::nullopt;
  return input.tags;
}

ColorTags output_tags(const Description& output, const Reading& input) {
  ColorTags tags = tags_for(output.format, output.colors);
  const ColorTags free = free_tags(input, output.format);
  if (!h273::is_stated(tags.transfer)) tags.transfer = free.transfer;
  if (!h273::is_stated(tags.matrix) && !h273::is_hdr(tags.transfer)) tags.matrix = free.matrix;
  return completed(tags, output.pixels(), output.size);
}

VideoFormat read_output(const Description& output, const Reading& input, const Options& options) {
  const PixelFormat& pixels = output.pixels();
  if (!pixels.is_writable()) throw std::runtime_error(std::string(pixels.name) + " is an input format only");
  const ColorTags tags = output_tags(output, input);
  if (h273::is_hdr(tags.transfer) && pixels.depth_bits < kLeastHdrBits) {
    throw std::runtime_error("PQ and HLG output need 10 bits or more, but the format is " + std::string(pixels.name));
  }
  return {.pixels = as_written(pixels),
          .colorimetry = sited(colorimetry_of(tags), pixels, output.siting.value_or(free_siting(input, tags))),
          .normalization = pixels.is_float() ? options.normalization : Normalization{}};
}

// Players show SDR codes alike whatever their transfer tag, and take the primaries of SD television for BT.709. To
// convert between such tags would change a picture that was to be left alone.
VideoFormat engine_input(const Reading& input, const Colorimetry& output) {
  VideoFormat format = input.format;
  Colorimetry& colorimetry = format.colorimetry;
  if (!colorimetry.function().is_for_sdr_display() || !output.function().is_for_sdr_display()) return format;
  const bool is_left_alone = input.treatment != Treatment::kMapped;
  if (is_left_alone || !input.has_transfer) {
    colorimetry.transfer = output.transfer;
    colorimetry.gamma = output.gamma;
  }
  if (is_left_alone && shows_as_bt709(colorimetry.primaries) && shows_as_bt709(output.primaries)) {
    colorimetry.primaries = output.primaries;
  }
  return format;
}

Settings treated_settings(const Settings& settings, const Reading& input) {
  if (input.treatment == Treatment::kSpared) {
    return {.method = Method::kNone,
            .reference_white_nits = settings.reference_white_nits,
            .target_peak_nits = settings.target_peak_nits,
            .dither = settings.dither,
            .report = settings.report,
            .crop = settings.crop,
            .direction = settings.direction,
            .adds_borders = settings.adds_borders,
            .fill_color = settings.fill_color,
            .lens_model = settings.lens_model,
            .lens_matrix = settings.lens_matrix,
            .lens_distortion = settings.lens_distortion,
            .lens_size = settings.lens_size,
            .lens_zoom = settings.lens_zoom,
            .lens_view_degrees = settings.lens_view_degrees};
  }
  Settings treated = settings;
  treated.lut_gives_sdr = input.feeds_table;
  if (input.treatment == Treatment::kConverted) treated.method = Method::kNone;
  return treated;
}

}  // namespace tonemap

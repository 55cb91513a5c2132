#include "tests/support/video.h"

#include <algorithm>
#include <cmath>

namespace test {
namespace {

using reference::Curve;
using reference::Encoding;
using reference::Model;

Curve curve_of(GstVideoTransferFunction transfer) {
  switch (transfer) {
    case GST_VIDEO_TRANSFER_SMPTE2084:
      return Curve::kPq;
    case GST_VIDEO_TRANSFER_ARIB_STD_B67:
      return Curve::kHlg;
    case GST_VIDEO_TRANSFER_SRGB:
      return Curve::kSrgb;
    case GST_VIDEO_TRANSFER_GAMMA10:
      return Curve::kLinear;
    default:
      return Curve::kPower;
  }
}

// Of the formats that GStreamer may not know, and 0 for the rest.
int sensor_bits(const Video& video) {
  if (video.is_bayer()) return video.format.size() == 4 ? 8 : std::stoi(video.format.substr(4));
  return video.format == "GRAY10_LE16" ? 10 : 0;
}

GstVideoFormat known_format(const Video& video) {
  if (video.format.starts_with("RGBP_F")) return GST_VIDEO_FORMAT_RGBP;
  if (video.format == "RGB_16LE") return GST_VIDEO_FORMAT_RGB;
  if (video.float_bytes() > 0) return GST_VIDEO_FORMAT_RGBA64_LE;
  if (sensor_bits(video) == 0) return gst_video_format_from_string(video.format.c_str());
  if (sensor_bits(video) == 8) return GST_VIDEO_FORMAT_GRAY8;
  return video.format.ends_with("be") ? GST_VIDEO_FORMAT_GRAY16_BE : GST_VIDEO_FORMAT_GRAY16_LE;
}

}  // namespace

double half_value(std::uint32_t bits) {
  const int exponent = static_cast<int>((bits >> 10U) & 31U);
  const double size = std::ldexp((bits & 1023U) + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
  return (bits & 0x8000U) != 0 ? -size : size;
}

std::uint32_t half_bits(double value) {
  const std::uint32_t sign = value < 0 ? 0x8000 : 0;
  if (!(std::abs(value) < 65520)) return sign | (std::isnan(value) ? 0x7E00 : 0x7C00);
  const int exponent = std::max(std::ilogb(value), -14);
  return sign | (((exponent + 14) << 10) + std::lround(std::ldexp(std::abs(value), 10 - exponent)));
}

int Video::float_bytes() const {
  if (format.ends_with("_F32LE")) return 4;
  return format.ends_with("_F16LE") ? 2 : 0;
}

int Video::widening() const {
  if (format == "RGB_16LE") return 2;
  return std::max(format.starts_with("RGBA") ? float_bytes() / 2 : float_bytes(), 1);
}

GstVideoInfo Video::info() const {
  GstVideoInfo info;
  const GstVideoFormat known = known_format(*this);
  gst_video_info_set_interlaced_format(
      &info, known, interlaced ? GST_VIDEO_INTERLACE_MODE_INTERLEAVED : GST_VIDEO_INTERLACE_MODE_PROGRESSIVE, width,
      height);
  for (guint plane = 0; plane < info.finfo->n_planes; ++plane) {
    info.stride[plane] *= widening();
    info.offset[plane] *= widening();
  }
  info.size *= widening();
  return info;
}

Video Video::as(const std::string& other_format, const std::string& other_colorimetry) const {
  Video other = *this;
  other.format = other_format;
  other.colorimetry = other_colorimetry;
  other.more_fields.clear();
  other.is_dolby = false;
  return other;
}

Video Video::sized(int other_width, int other_height) const {
  Video other = *this;
  other.width = other_width;
  other.height = other_height;
  return other;
}

std::string Video::caps() const {
  std::string text = std::string(on_device ? "video/x-raw(memory:CUDAMemory)" : "video/x-raw") + ",format=" + format +
                     ",width=" + std::to_string(width) + ",height=" + std::to_string(height) +
                     ",framerate=" + std::to_string(fps) + "/1";
  if (is_nvmm) text.replace(0, text.find(','), "video/x-raw(memory:NVMM)");
  if (is_bayer()) text.replace(0, text.find(','), "video/x-bayer");
  if (!colorimetry.empty()) text += ",colorimetry=" + colorimetry;
  if (encoding().chroma_step_x == 2) text += ",chroma-site=" + chroma_site;
  if (interlaced) text += ",interlace-mode=interleaved";
  return text + more_fields;
}

Encoding Video::encoding() const {
  const GstVideoFormatInfo* pixels = Video{format, 2, 2}.info().finfo;
  GstVideoColorimetry tags{GST_VIDEO_COLOR_RANGE_16_235};
  if (!colorimetry.empty()) gst_video_colorimetry_from_string(&tags, colorimetry.c_str());
  Encoding encoding{.bits = float_bytes() > 0 ? 0 : widening() * static_cast<int>(pixels->depth[0]),
                    .alpha_bits = static_cast<int>(pixels->depth[3]),
                    .full_range = tags.range == GST_VIDEO_COLOR_RANGE_0_255,
                    .interlaced = interlaced,
                    .curve = curve_of(tags.transfer),
                    .gamma = tags.transfer == GST_VIDEO_TRANSFER_GAMMA22 ? 2.2 : 2.4};
  encoding.width = width;
  encoding.height = height;
  if (GST_VIDEO_FORMAT_INFO_IS_GRAY(pixels)) {
    encoding.model = Model::kGray;
    encoding.full_range = encoding.full_range || colorimetry.empty();
    if (colorimetry.empty() && encoding.bits == 16) encoding.curve = Curve::kCounts;
    if (sensor_bits(*this) != 0) encoding.bits = sensor_bits(*this);
    if (is_bayer()) {
      encoding.curve = Curve::kCounts;
      encoding.is_mosaic = true;
      encoding.red_x = static_cast<int>(format.find('r') % 2);
      encoding.red_y = static_cast<int>(format.find('r') / 2);
    }
    return encoding;
  }
  if (tags.primaries != GST_VIDEO_COLOR_PRIMARIES_UNKNOWN) {
    const GstVideoColorPrimariesInfo& xy = *gst_video_color_primaries_get_info(tags.primaries);
    encoding.gamut = {xy.Rx, xy.Ry, xy.Gx, xy.Gy, xy.Bx, xy.By, 0.3127, 0.3290};
  }
  if (GST_VIDEO_FORMAT_INFO_IS_RGB(pixels)) {
    encoding.model = Model::kRgb;
    return encoding;
  }
  if (tags.matrix != GST_VIDEO_COLOR_MATRIX_UNKNOWN) {
    gst_video_color_matrix_get_Kr_Kb(tags.matrix, &encoding.kr, &encoding.kb);
  }
  encoding.chroma_step_x = 1 << pixels->w_sub[1];
  encoding.chroma_step_y = 1 << pixels->h_sub[1];
  encoding.block_width = format == "v210" ? 6 : encoding.chroma_step_x;
  encoding.cosited_x = encoding.chroma_step_x == 2 && chroma_site != "jpeg";
  encoding.cosited_y = encoding.chroma_step_y == 2 && chroma_site == "dv";
  return encoding;
}

Picture Video::encode(const Image& nits) const {
  const Encoding to = encoding();
  const reference::Matrix conversion = reference::gamut_conversion(reference::kRec709, to.gamut);
  Image signals = nits;
  for (Rgb& pixel : signals.cells) {
    pixel =
        reference::signal_of(reference::scaled(reference::times(conversion, pixel), 1 / kWhiteNits), to, kWhiteNits);
  }
  Picture codes = reference::codes_of(reference::values_of(signals, to), to);
  const int bytes = float_bytes();
  for (Plane& plane : codes) {
    for (double& code : plane.cells) {
      if (bytes != 4) code = bytes == 2 ? half_value(half_bits(code)) : std::round(code);
    }
  }
  return codes;
}

}  // namespace test

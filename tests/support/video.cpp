#include "tests/support/video.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace test {
namespace {

using reference::Curve;
using reference::Encoding;
using reference::Model;

int float_bytes(const Video& video) {
  if (video.format == "RGBA_F32LE") return 4;
  return video.format == "RGBA_F16LE" ? 2 : 0;
}

GstVideoInfo info_of(const Video& video) {
  GstVideoInfo info;
  const GstVideoFormat format =
      float_bytes(video) > 0 ? GST_VIDEO_FORMAT_RGBA64_LE : gst_video_format_from_string(video.format.c_str());
  gst_video_info_set_interlaced_format(
      &info, format, video.interlaced ? GST_VIDEO_INTERLACE_MODE_INTERLEAVED : GST_VIDEO_INTERLACE_MODE_PROGRESSIVE,
      video.width, video.height);
  if (float_bytes(video) == 4) {
    info.stride[0] *= 2;
    info.size *= 2;
  }
  return info;
}

int rows_of(const GstVideoInfo& info, guint plane) { return GST_VIDEO_INFO_COMP_HEIGHT(&info, plane); }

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

std::uint32_t half_bits(double value) {
  const std::uint32_t sign = value < 0 ? 0x8000 : 0;
  if (!(std::abs(value) < 65520)) return sign | (std::isnan(value) ? 0x7E00 : 0x7C00);
  const int exponent = std::max(std::ilogb(value), -14);
  return sign | (((exponent + 14) << 10) + std::lround(std::ldexp(std::abs(value), 10 - exponent)));
}

double half_value(std::uint32_t bits) {
  const int exponent = static_cast<int>((bits >> 10U) & 31U);
  const double size = std::ldexp((bits & 1023U) + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
  return (bits & 0x8000U) != 0 ? -size : size;
}

// Some bits of a word in a frame.
struct Field {
  std::ptrdiff_t offset;
  int word_bytes;
  unsigned shift;
  std::uint32_t mask;
  bool big_endian;

  std::ptrdiff_t place(int byte) const { return offset + (big_endian ? word_bytes - 1 - byte : byte); }

  std::uint32_t word(const Bytes& bytes) const {
    std::uint32_t value = 0;
    for (int byte = 0; byte < word_bytes; ++byte) value |= std::uint32_t{bytes[place(byte)]} << (8 * byte);
    return value;
  }

  std::uint32_t get(const Bytes& bytes) const { return (word(bytes) >> shift) & mask; }

  void set(Bytes& bytes, std::uint32_t code) const {
    const std::uint32_t others = word_bytes == 4 ? word(bytes) & ~(mask << shift) : 0;
    for (int byte = 0; byte < word_bytes; ++byte) bytes[place(byte)] = (others | (code << shift)) >> (8 * byte);
  }
};

// `row` is where the sample's row starts.
Field field_of(const GstVideoFormatInfo& format, int scale, guint component, std::ptrdiff_t row, std::ptrdiff_t x) {
  const guint depth = format.depth[component] * scale;
  const auto mask = static_cast<std::uint32_t>((1ULL << depth) - 1);
  if (format.format == GST_VIDEO_FORMAT_v210) {
    const std::ptrdiff_t sample = component == 0 ? (2 * x) + 1 : (4 * x) + (2 * (component - 1));
    return {row + (sample / 3 * 4), 4, static_cast<unsigned>(sample % 3 * 10), mask, false};
  }
  if (format.format == GST_VIDEO_FORMAT_RGB10A2_LE || format.format == GST_VIDEO_FORMAT_BGR10A2_LE) {
    const bool reversed = format.format == GST_VIDEO_FORMAT_BGR10A2_LE && component < 3;
    return {row + (4 * x), 4, 10 * (reversed ? 2 - component : component), mask, false};
  }
  // The table of GStreamer 1.22 puts Cr of the P010 family at byte 1.
  const guint offset = g_str_has_prefix(format.name, "P0") && component == 2 ? 2 : format.poffset[component];
  return {row + (scale * (offset + (x * format.pixel_stride[component]))), static_cast<int>((depth + 7) / 8),
          format.shift[component], mask, format.format == GST_VIDEO_FORMAT_GRAY16_BE};
}

// Calls `visit(component, x, y, field)` for every sample.
void for_each_sample(const Video& video, const Layout& layout, const auto& visit) {
  const GstVideoInfo info = info_of(video);
  const int scale = float_bytes(video) == 4 ? 2 : 1;
  for (guint component = 0; component < info.finfo->n_components; ++component) {
    const guint plane = info.finfo->plane[component];
    for (int y = 0; y < GST_VIDEO_INFO_COMP_HEIGHT(&info, component); ++y) {
      const auto row = static_cast<std::ptrdiff_t>(layout.offsets[plane]) + (std::ptrdiff_t{y} * layout.strides[plane]);
      for (int x = 0; x < GST_VIDEO_INFO_COMP_WIDTH(&info, component); ++x)
        visit(component, x, y, field_of(*info.finfo, scale, component, row, x));
    }
  }
}

}  // namespace

Video Video::as(const std::string& other_format, const std::string& other_colorimetry) const {
  Video other = *this;
  other.format = other_format;
  other.colorimetry = other_colorimetry;
  other.more_fields.clear();
  return other;
}

std::string Video::caps() const {
  std::string text = std::string(on_device ? "video/x-raw(memory:CUDAMemory)" : "video/x-raw") + ",format=" + format +
                     ",width=" + std::to_string(width) + ",height=" + std::to_string(height) +
                     ",framerate=" + std::to_string(fps) + "/1";
  if (!colorimetry.empty()) text += ",colorimetry=" + colorimetry;
  if (encoding().chroma_step_x == 2) text += ",chroma-site=" + chroma_site;
  if (interlaced) text += ",interlace-mode=interleaved";
  return text + more_fields;
}

Encoding Video::encoding() const {
  const GstVideoFormatInfo* pixels = info_of({format, 2, 2}).finfo;
  GstVideoColorimetry tags{GST_VIDEO_COLOR_RANGE_16_235};
  if (!colorimetry.empty()) gst_video_colorimetry_from_string(&tags, colorimetry.c_str());
  Encoding encoding{.bits = float_bytes(*this) > 0 ? 0 : static_cast<int>(pixels->depth[0]),
                    .alpha_bits = static_cast<int>(pixels->depth[3]),
                    .full_range = tags.range == GST_VIDEO_COLOR_RANGE_0_255,
                    .interlaced = interlaced,
                    .curve = curve_of(tags.transfer),
                    .gamma = tags.transfer == GST_VIDEO_TRANSFER_GAMMA22 ? 2.2 : 2.4};
  if (GST_VIDEO_FORMAT_INFO_IS_GRAY(pixels)) {
    encoding.model = Model::kGray;
    encoding.full_range = encoding.full_range || colorimetry.empty();
    if (colorimetry.empty() && encoding.bits == 16) encoding.curve = Curve::kCounts;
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
  if (tags.matrix != GST_VIDEO_COLOR_MATRIX_UNKNOWN)
    gst_video_color_matrix_get_Kr_Kb(tags.matrix, &encoding.kr, &encoding.kb);
  encoding.chroma_step_x = 1 << pixels->w_sub[1];
  encoding.chroma_step_y = 1 << pixels->h_sub[1];
  encoding.cosited_x = encoding.chroma_step_x == 2 && chroma_site != "jpeg";
  encoding.cosited_y = encoding.chroma_step_y == 2 && chroma_site == "dv";
  return encoding;
}

Picture Video::encode(const Image& nits) const {
  const Encoding to = encoding();
  const reference::Matrix conversion = reference::gamut_conversion(reference::kRec709, to.gamut);
  Image signals = nits;
  for (Rgb& pixel : signals.cells)
    pixel =
        reference::signal_of(reference::scaled(reference::times(conversion, pixel), 1 / kWhiteNits), to, kWhiteNits);
  Picture codes = reference::codes_of(reference::values_of(signals, to), to);
  const int bytes = float_bytes(*this);
  for (Plane& plane : codes) {
    for (double& code : plane.cells) {
      if (bytes != 4) code = bytes == 2 ? half_value(half_bits(code)) : std::round(code);
    }
  }
  return codes;
}

Layout::Layout(const Video& video, int padding_bytes, bool bottom_up) : is_default(padding_bytes == 0 && !bottom_up) {
  const GstVideoInfo info = info_of(video);
  planes = info.finfo->n_planes;
  const gsize guard_bytes = 64;
  size_bytes = is_default ? info.size : guard_bytes;
  for (guint plane = 0; plane < planes; ++plane) {
    const int stride = info.stride[plane] + padding_bytes;
    const gsize plane_bytes = static_cast<gsize>(stride) * rows_of(info, plane);
    strides[plane] = bottom_up ? -stride : stride;
    offsets[plane] = is_default ? info.offset[plane] : size_bytes + (bottom_up ? plane_bytes - stride : 0);
    if (!is_default) size_bytes += plane_bytes + guard_bytes;
  }
}

Bytes pack(const Picture& codes, const Video& video, const Layout& layout) {
  Bytes bytes(layout.size_bytes, Layout::kGuardByte);
  const int floats = float_bytes(video);
  for_each_sample(video, layout, [&](guint component, int x, int y, const Field& field) {
    const double code = codes[component].at(x, y);
    if (floats == 4) {
      field.set(bytes, std::bit_cast<std::uint32_t>(static_cast<float>(code)));
    } else {
      field.set(bytes, floats == 2 ? half_bits(code) : std::lround(code));
    }
  });
  return bytes;
}

Picture unpack(const Bytes& bytes, const Video& video, const Layout& layout) {
  const GstVideoInfo info = info_of(video);
  Picture codes;
  for (guint index = 0; index < info.finfo->n_components; ++index) {
    codes[index] = Plane(GST_VIDEO_INFO_COMP_WIDTH(&info, index), GST_VIDEO_INFO_COMP_HEIGHT(&info, index));
  }
  const bool floats = float_bytes(video) == 4;
  for_each_sample(video, layout, [&](guint component, int x, int y, const Field& field) {
    codes[component].at(x, y) = floats ? std::bit_cast<float>(field.get(bytes)) : static_cast<double>(field.get(bytes));
  });
  return codes;
}

int damaged_guard_bytes(const Bytes& bytes, const Video& video, const Layout& layout) {
  Bytes rest = bytes;
  const GstVideoInfo info = info_of(video);
  for (guint index = 0; index < info.finfo->n_components; ++index) {
    const guint plane = info.finfo->plane[index];
    const int row_bytes = GST_VIDEO_INFO_COMP_WIDTH(&info, index) * info.finfo->pixel_stride[index];
    for (std::ptrdiff_t y = 0; y < rows_of(info, plane); ++y) {
      std::memset(rest.data() + layout.offsets[plane] + (y * layout.strides[plane]), Layout::kGuardByte, row_bytes);
    }
  }
  return static_cast<int>(std::ssize(rest) - std::ranges::count(rest, Layout::kGuardByte));
}

void add_video_meta(GstBuffer* buffer, const Video& video, const Layout& layout) {
  Layout copy = layout;  // GStreamer 1.22 takes the arrays as writable
  gst_buffer_add_video_meta_full(buffer, GST_VIDEO_FRAME_FLAG_NONE, info_of(video).finfo->format, video.width,
                                 video.height, copy.planes, copy.offsets.data(), copy.strides.data());
}

Bytes bytes_of(GstBuffer* buffer) {
  Bytes bytes(gst_buffer_get_size(buffer));
  gst_buffer_extract(buffer, 0, bytes.data(), bytes.size());
  return bytes;
}

Buffer to_buffer(const Picture& codes, const Video& video, const Layout& layout) {
  const Bytes bytes = pack(codes, video, layout);
  Buffer buffer(gst_buffer_new_memdup(bytes.data(), bytes.size()));
  if (!layout.is_default) add_video_meta(buffer.get(), video, layout);
  return buffer;
}

Buffer to_buffer(const Picture& codes, const Video& video) { return to_buffer(codes, video, Layout(video)); }

Picture to_picture(GstBuffer* buffer, const Video& video) {
  Layout layout(video);
  if (const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer)) {
    std::ranges::copy(meta->offset, layout.offsets.begin());
    std::ranges::copy(meta->stride, layout.strides.begin());
  }
  return unpack(bytes_of(buffer), video, layout);
}

}  // namespace test

#include "tests/support/buffers.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace test {
namespace {

int rows_of(const GstVideoInfo& info, guint plane) { return GST_VIDEO_INFO_COMP_HEIGHT(&info, plane); }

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
  if (format.format == GST_VIDEO_FORMAT_Y410) {
    return {row + (4 * x), 4, std::array{10U, 0U, 20U, 30U}.at(component), component == 3 ? 3 : mask, false};
  }
  if (format.format == GST_VIDEO_FORMAT_Y210) {
    return {row + (component == 0 ? 4 * x : (8 * x) + (std::ptrdiff_t{4} * component) - 2), 2, 6, mask, false};
  }
  // The table of GStreamer 1.22 puts Cr of the P010 family at byte 1.
  const guint offset = component == 2 && g_str_has_prefix(format.name, "P0") ? 2 : format.poffset[component];
  return {row + (scale * (offset + (x * format.pixel_stride[component]))), static_cast<int>((depth + 7) / 8),
          format.shift[component], mask, format.format == GST_VIDEO_FORMAT_GRAY16_BE};
}

// Calls `visit(component, x, y, field)` for every sample.
void for_each_sample(const Video& video, const Layout& layout, const auto& visit) {
  const GstVideoInfo info = video.info();
  const int scale = video.widening();
  for (guint component = 0; component < info.finfo->n_components; ++component) {
    const guint plane = info.finfo->plane[component];
    for (int y = 0; y < GST_VIDEO_INFO_COMP_HEIGHT(&info, component); ++y) {
      const auto row = static_cast<std::ptrdiff_t>(layout.offsets[plane]) + (std::ptrdiff_t{y} * layout.strides[plane]);
      for (int x = 0; x < GST_VIDEO_INFO_COMP_WIDTH(&info, component); ++x) {
        visit(component, x, y, field_of(*info.finfo, scale, component, row, x));
      }
    }
  }
}

}  // namespace

Layout::Layout(const Video& video, int padding_bytes, bool bottom_up) : is_default(padding_bytes == 0 && !bottom_up) {
  const GstVideoInfo info = video.info();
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

Layout Layout::pitched(const Video& video, int pitch_bytes) {
  Layout layout(video);
  layout.is_default = false;
  layout.size_bytes = 0;
  for (guint plane = 0; plane < layout.planes; ++plane) {
    layout.offsets[plane] = layout.size_bytes;
    layout.strides[plane] = (layout.strides[plane] + pitch_bytes - 1) / pitch_bytes * pitch_bytes;
    layout.size_bytes += static_cast<gsize>(layout.strides[plane]) * rows_of(video.info(), plane);
  }
  return layout;
}

Bytes pack(const Picture& codes, const Video& video, const Layout& layout) {
  Bytes bytes(layout.size_bytes, Layout::kGuardByte);
  const int floats = video.float_bytes();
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
  const GstVideoInfo info = video.info();
  Picture codes;
  for (guint index = 0; index < info.finfo->n_components; ++index) {
    codes[index] = Plane(GST_VIDEO_INFO_COMP_WIDTH(&info, index), GST_VIDEO_INFO_COMP_HEIGHT(&info, index));
  }
  const int floats = video.float_bytes();
  for_each_sample(video, layout, [&](guint component, int x, int y, const Field& field) {
    const std::uint32_t word = field.get(bytes);
    const double value = floats == 4 ? std::bit_cast<float>(word) : half_value(word);
    codes[component].at(x, y) = floats > 0 ? value : word;
  });
  return codes;
}

int damaged_guard_bytes(const Bytes& bytes, const Video& video, const Layout& layout) {
  Bytes rest = bytes;
  const GstVideoInfo info = video.info();
  for (guint index = 0; index < info.finfo->n_components; ++index) {
    const guint plane = info.finfo->plane[index];
    const int row_bytes = GST_VIDEO_INFO_COMP_WIDTH(&info, index) * info.finfo->pixel_stride[index] * video.widening();
    for (std::ptrdiff_t y = 0; y < rows_of(info, plane); ++y) {
      std::memset(rest.data() + layout.offsets[plane] + (y * layout.strides[plane]), Layout::kGuardByte, row_bytes);
    }
  }
  return static_cast<int>(std::ssize(rest) - std::ranges::count(rest, Layout::kGuardByte));
}

void add_video_meta(GstBuffer* buffer, const Video& video, const Layout& layout) {
  Layout copy = layout;  // GStreamer 1.22 takes the arrays as writable
  gst_buffer_add_video_meta_full(buffer, GST_VIDEO_FRAME_FLAG_NONE, video.info().finfo->format, video.width,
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

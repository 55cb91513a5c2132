#include "core/format/picture.h"

#include <stdexcept>
#include <string>

namespace tonemap {
namespace {

constexpr int kV210GroupPixels = 6;
constexpr int kV210GroupBytes = 16;

// Sets the full or limited range quantisation of BT.2100, which BT.601 and BT.709 share.
void set_range(Component& component, int depth_bits, bool full_range, bool is_chroma) {
  component.max_code = (1U << depth_bits) - 1;
  component.zero_code = is_chroma ? static_cast<float>(1 << (depth_bits - 1)) : 0;
  component.codes_per_value = static_cast<float>(component.max_code);
  if (!full_range) {
    const auto scale = static_cast<float>(1 << (depth_bits - 8));
    component.zero_code = (is_chroma ? 128.0F : 16.0F) * scale;
    component.codes_per_value = (is_chroma ? 224.0F : 219.0F) * scale;
  }
  component.value_per_code = 1 / component.codes_per_value;
}

void normalize(Component& component, double mean, double deviation) {
  component.zero_code = static_cast<float>((0 - mean) / deviation);
  component.codes_per_value = static_cast<float>(1 / deviation);
  component.value_per_code = static_cast<float>(deviation);
}

}  // namespace

Picture picture_of(const Frame& frame, const VideoFormat& format, int width, int height, bool interlaced) {
  const PixelFormat& pixels = *format.pixels;
  Picture picture;
  picture.family = pixels.family;
  picture.interlaced = interlaced;
  picture.red = pixels.red;
  picture.chroma_shift_x = pixels.chroma_shift_x;
  picture.chroma_shift_y = pixels.chroma_shift_y;
  picture.chroma_phase_x = format.colorimetry.cosited_x ? 0 : 0.5F;
  picture.chroma_phase_y = format.colorimetry.cosited_y ? 0 : 0.5F;

  for (int index = 0; index < pixels.component_count(); ++index) {
    const ComponentLayout& layout = pixels.components.at(index);
    const bool is_chroma = tonemap::is_chroma(pixels.family, index);
    const bool is_fourth = index == 3;
    Component& component = picture.components.at(index);
    component = {.plane = frame.planes.at(layout.plane),
                 .stride_bytes = frame.strides_bytes.at(layout.plane),
                 .width = is_chroma ? ceil_div(width, 1 << pixels.chroma_shift_x) : width,
                 .height = is_chroma ? ceil_div(height, 1 << pixels.chroma_shift_y) : height,
                 .offset = layout.offset,
                 .step = layout.step,
                 .shift_bits = layout.shift_bits,
                 .storage = pixels.storage};
    if (pixels.is_float()) {
      if (!is_fourth) {
        normalize(component, format.normalization.mean.at(index), format.normalization.deviation.at(index));
      }
      continue;
    }
    const int depth_bits = is_fourth && pixels.storage == Storage::kU32 ? 32 - layout.shift_bits : pixels.depth_bits;
    set_range(component, depth_bits, format.colorimetry.full_range || is_fourth, is_chroma && !format.is_dolby);
  }
  return picture;
}

void check_alignment(const Frame& frame, const PixelFormat& format) {
  for (int plane = 0; frame.on_device && plane < format.plane_count(); ++plane) {
    const auto bits = reinterpret_cast<std::uintptr_t>(frame.planes.at(plane)) | frame.strides_bytes.at(plane);
    if (bits % word_bytes(format.storage) == 0) continue;
    throw std::runtime_error("In CUDA memory, the address and the stride of each plane of " + std::string(format.name) +
                             " must be multiples of " + std::to_string(word_bytes(format.storage)) + " bytes");
  }
}

Size sample_block(const Picture& picture) {
  const bool is_v210 = picture.components[0].storage == Storage::kV210;
  return {is_v210 ? kV210GroupPixels : 1 << picture.chroma_shift_x, field_count(picture) << picture.chroma_shift_y};
}

Picture window_of(const Picture& picture, const Rect& window) {
  if (window == Rect{0, 0, picture.width(), picture.height()}) return picture;
  Picture result = picture;
  result.red = {(picture.red.x + window.x) % 2, (picture.red.y + window.y) % 2};
  for (int index = 0; index < 4; ++index) {
    Component& component = result.components.at(index);
    if (component.plane == nullptr) continue;
    const int shift_x = is_chroma(picture.family, index) ? picture.chroma_shift_x : 0;
    const int shift_y = is_chroma(picture.family, index) ? picture.chroma_shift_y : 0;
    const int x_bytes = component.storage == Storage::kV210 ? window.x / kV210GroupPixels * kV210GroupBytes
                                                            : (window.x >> shift_x) * component.step;
    component.plane = component.row(window.y >> shift_y) + x_bytes;
    component.width = ceil_div(window.width, 1 << shift_x);
    // Rows of interlaced 4:2:0 chroma alternate between the fields, so a last row of the second may need one more.
    const int more_rows = picture.interlaced && shift_y != 0 && window.height % 4 == 2 ? 1 : 0;
    component.height =
        std::min(ceil_div(window.height, 1 << shift_y) + more_rows, component.height - (window.y >> shift_y));
  }
  return result;
}

PackedLayout::PackedLayout(const PixelFormat& format, int width, int height) : plane_count(format.plane_count()) {
  constexpr int kPitchBytes = 32;
  for (int plane = 0; plane < plane_count; ++plane) {
    strides_bytes.at(plane) = round_up(format.row_bytes(plane, width), kPitchBytes);
    offsets_bytes.at(plane) = total_bytes;
    total_bytes += strides_bytes.at(plane) * format.rows(plane, height);
  }
}

Frame PackedLayout::frame_at(std::uint8_t* base) const {
  Frame frame{.strides_bytes = strides_bytes};
  for (int plane = 0; plane < plane_count; ++plane) frame.planes.at(plane) = base + offsets_bytes.at(plane);
  return frame;
}

Picture field_of(const Picture& picture, int field) {
  if (!picture.interlaced) return picture;
  Picture result = picture;
  result.interlaced = false;
  // H.262: a field's chroma lies a quarter (top) or three quarters (bottom) of the way between its two luma rows.
  result.chroma_phase_y = field == 0 ? 0.25F : 0.75F;
  for (Component& component : result.components) {
    if (component.plane == nullptr || component.height == 1) continue;  // a single row serves both fields
    component.plane += field * component.stride_bytes;
    component.stride_bytes *= 2;
    component.height = (component.height + 1 - field) / 2;
  }
  return result;
}

}  // namespace tonemap

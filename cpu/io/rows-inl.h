// Runs of samples between a frame and arrays of floats. Included once per instruction set.
#if defined(TONEMAP_CPU_ROWS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TONEMAP_CPU_ROWS_INL_H
#undef TONEMAP_CPU_ROWS_INL_H
#else
#define TONEMAP_CPU_ROWS_INL_H
#endif

#include <hwy/cache_control.h>

#include <algorithm>

#include "core/format/samples.h"
#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tonemap::cpu::HWY_NAMESPACE {

// A row is processed in runs that stay in the L1 cache between stages. Loops continue to the end of the last vector, so
// run buffers are padded, and the padding always holds finite values.
inline constexpr int kRunPixels = 512;

struct alignas(64) RunBuffer {
  std::array<float, kRunPixels + 64> values{};

  float* at(int index) { return values.data() + index; }
  const float* at(int index) const { return values.data() + index; }
};

struct RunBuffers {
  std::array<RunBuffer, 3> components;

  HWY_INLINE Triple<Floats> get(int index) const {
    return {load(components[0].at(index)), load(components[1].at(index)), load(components[2].at(index))};
  }

  HWY_INLINE void set(int index, const Triple<Floats>& triple) {
    store(triple.first, components[0].at(index));
    store(triple.second, components[1].at(index));
    store(triple.third, components[2].at(index));
  }
};

// Most layouts put a sample at a fixed place in a group of 1, 2 or 4 bytes, which can be one lane of a vector.
inline bool has_lane_groups(const Component& component) {
  const bool plain =
      component.storage == Storage::kU8 || component.storage == Storage::kU16 || component.storage == Storage::kU32;
  return plain && (component.step == 1 || component.step == 2 || component.step == 4);
}

template <class Group>
HWY_INLINE Ints load_groups(const std::uint8_t* from) {
  const hn::Rebind<Group, FloatTag> tag;
  if constexpr (sizeof(Group) == 4) {
    return hn::LoadU(tag, reinterpret_cast<const Group*>(from));
  } else {
    return hn::PromoteTo(IntTag(), hn::LoadU(tag, reinterpret_cast<const Group*>(from)));
  }
}

template <class Group>
HWY_INLINE void store_groups(Ints groups, std::uint8_t* to) {
  const hn::Rebind<Group, FloatTag> tag;
  if constexpr (sizeof(Group) == 4) {
    hn::StoreU(groups, tag, reinterpret_cast<Group*>(to));
  } else {
    hn::StoreU(hn::TruncateTo(tag, hn::BitCast(hn::RebindToUnsigned<IntTag>(), groups)), tag,
               reinterpret_cast<Group*>(to));
  }
}

// The offset of the row `rows` below, for prefetching. Runs are too short for the hardware prefetcher to follow.
inline std::ptrdiff_t prefetch_distance_bytes(const Component& component, int y, int rows) {
  return y + rows < component.height ? rows * component.stride_bytes : 0;
}

// read_groups() and write_groups() handle only whole vectors, and return how many samples that was.
template <class Group>
int read_groups(const Component& component, int x, int y, int count, float* values) {
  const std::uint8_t* groups = component.row(y) + (x * sizeof(Group));
  const int shift_bits = (8 * component.offset) + component.shift_bits;
  const Ints mask = ints(static_cast<std::int32_t>(component.max_code));
  const std::ptrdiff_t ahead_bytes = prefetch_distance_bytes(component, y, 2);
  const Floats zero(component.zero_code);
  const Floats scale(component.value_per_code);
  int done = 0;
  for (; done + kLanes <= count; done += kLanes) {
    hwy::Prefetch(groups + (done * sizeof(Group)) + ahead_bytes);
    const Ints codes =
        hn::And(hn::ShiftRightSame(load_groups<Group>(groups + (done * sizeof(Group))), shift_bits), mask);
    store((to_floats(codes) - zero) * scale, values + done);
  }
  return done;
}

template <class Group>
int write_groups(const Component& component, int x, int y, int count, const float* values) {
  constexpr int kPeriod = kLanes > 8 ? kLanes : 8;
  std::array<float, kPeriod> offsets{};
  for (int index = 0; index < kPeriod; ++index) {
    offsets[index] = component.zero_code + (component.dithered ? dither_threshold(x + index, y) : 0.5F);
  }
  std::uint8_t* groups = component.row(y) + (x * sizeof(Group));
  const int shift_bits = (8 * component.offset) + component.shift_bits;
  const bool shares_group = sizeof(Group) > (component.storage == Storage::kU8 ? 1 : 2);
  const std::uint32_t word = component.storage == Storage::kU8 ? 0xFF : 0xFFFF;
  const Ints others = ints(static_cast<std::int32_t>(
      component.storage == Storage::kU32 ? component.other_bits() : ~(word << (8 * component.offset))));
  const Floats scale(component.codes_per_value);
  const Floats top(static_cast<float>(component.max_code));
  int done = 0;
  for (; done + kLanes <= count; done += kLanes) {
    std::uint8_t* place = groups + (done * sizeof(Group));
    const Floats code = mul_add(load(values + done), scale, load(&offsets[done & (kPeriod - 1)]));
    Ints bits = hn::ShiftLeftSame(truncated(minimum(maximum(code, Floats(0.0F)), top)), shift_bits);
    if (shares_group) bits = hn::Or(bits, hn::And(load_groups<Group>(place), others));
    store_groups<Group>(bits, place);
  }
  return done;
}

inline void read_run(const Component& component, int x, int y, int count, float* values) {
  int done = 0;
  if (has_lane_groups(component)) {
    if (component.step == 1) done = read_groups<std::uint8_t>(component, x, y, count, values);
    if (component.step == 2) done = read_groups<std::uint16_t>(component, x, y, count, values);
    if (component.step == 4) done = read_groups<std::int32_t>(component, x, y, count, values);
  }
  for (; done < count; ++done) values[done] = read_value(component, x + done, y);
}

// Quantises whole vectors into a buffer, and then stores the codes one by one, for steps that no vector has.
inline int write_spaced(const Component& component, int x, int y, int count, const float* values) {
  constexpr int kDitherPeriod = 8;
  std::array<std::uint16_t, kDitherPeriod + kRunPixels> codes;
  Component dense = component;
  dense.plane = reinterpret_cast<std::uint8_t*>(codes.data());
  dense.stride_bytes = dense.offset = dense.shift_bits = 0;
  dense.storage = Storage::kU16;
  const Component target = component;  // a copy, which the stores cannot alias
  const int phase = x % kDitherPeriod;
  int done = 0;
  while (count - done >= kLanes) {
    const int length = write_groups<std::uint16_t>(dense, phase, y, std::min(count - done, kRunPixels), values + done);
    for (int index = 0; index < length; ++index) {
      write_code(target, target.address(x + done + index, y), codes[phase + index]);
    }
    done += length;
  }
  return done;
}

inline void write_run(const Component& component, int x, int y, int count, const float* values) {
  if (component.is_float()) {
    const Component target = component;
    for (int index = 0; index < count; ++index) write_float(target, target.address(x + index, y), values[index]);
    return;
  }
  int done = 0;
  if (component.step == 3 || component.step > 4) done = write_spaced(component, x, y, count, values);
  if (component.step == 1) done = write_groups<std::uint8_t>(component, x, y, count, values);
  if (component.step == 2) done = write_groups<std::uint16_t>(component, x, y, count, values);
  if (component.step == 4) done = write_groups<std::int32_t>(component, x, y, count, values);
  for (; done < count; ++done) write_value(component, x + done, y, values[done]);
}

// Reads runs of pixels, with chroma interpolated to where each pixel lies.
class PixelReader {
 public:
  explicit PixelReader(const Picture& picture) : picture_(picture) {}

  // Reads `count` pixels of row `y`, starting at the even column `x`.
  void read(int x, int y, int count, RunBuffers& runs) {
    if (picture_.is_float()) {
      for (int index = 0; index < count; ++index) {
        const Pixel pixel = read_float_pixel(picture_, x + index, y);
        for (int channel = 0; channel < 3; ++channel) *runs.components[channel].at(index) = pixel[channel];
      }
      return;
    }
    read_run(picture_.components[0], x, y, count, runs.components[0].at(0));
    for (int channel = 1; channel < 3; ++channel) {
      float* values = runs.components[channel].at(0);
      if (picture_.family == Family::kGray) {
        std::fill_n(values, count, 0.0F);
      } else if (picture_.chroma_shift_x == 0) {
        read_run(picture_.components[channel], x, y, count, values);
      } else {
        read_chroma(picture_.components[channel], x, y, count, values);
      }
    }
  }

 private:
  void read_chroma(const Component& chroma, int x, int y, int count, float* values) {
    // Interpolation needs one chroma sample after the run. At the frame's edge, the last one is repeated.
    const int samples = ceil_div(count, 2);
    const int length = std::min(samples + 1, chroma.width - (x / 2));
    float* own = own_.at(0);
    const int row = std::min(y >> picture_.chroma_shift_y, chroma.height - 1);
    read_run(chroma, x / 2, row, length, own);
    if (picture_.chroma_shift_y != 0 && (y & 1) != 0 && picture_.next_chroma_share_y() > 0) {
      read_run(chroma, x / 2, std::min(row + 1, chroma.height - 1), length, other_.at(0));
      for (int index = 0; index < length; index += kLanes) {
        store(blend(load(own + index), load(other_.at(index)), Floats(picture_.next_chroma_share_y())), own + index);
      }
    }
    own[length] = own[length - 1];

    const Floats share(picture_.next_chroma_share_x());
    for (std::ptrdiff_t index = 0; index < samples; index += kLanes) {
      const Floats first = load(own + index);
      hn::StoreInterleaved2(first.raw, blend(first, load(own + index + 1), share).raw, FloatTag(),
                            values + (2 * index));
    }
  }

  const Picture& picture_;
  RunBuffer own_;
  RunBuffer other_;
};

}  // namespace tonemap::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

// Reads chosen pixels of a row, each with the chroma of its block. Included once per instruction set.
#if defined(TONEMAP_CPU_GATHER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TONEMAP_CPU_GATHER_INL_H
#undef TONEMAP_CPU_GATHER_INL_H
#else
#define TONEMAP_CPU_GATHER_INL_H
#endif

#include "cpu/io/rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tonemap::cpu::HWY_NAMESPACE {

using Columns = std::array<int, kRunPixels>;

template <class Word>
void gather_words(const Component& component, int y, int ahead_rows, const Columns& columns, int shift_x, int count,
                  float* values) {
  const std::uint8_t* first = component.address(0, y);
  const std::ptrdiff_t step = component.step;
  std::array<std::int32_t, kRunPixels> words;  // NOLINT(*-member-init): filled as far as it is read
  const std::ptrdiff_t ahead_bytes = prefetch_distance_bytes(component, y, ahead_rows);
  for (int index = 0; index < count; index += kLanes) {
    hwy::Prefetch(first + ((columns[index] >> shift_x) * step) + ahead_bytes);
    for (int lane = index; lane < index + kLanes; ++lane) {
      std::int32_t word = load_word<Word>(first + ((columns[lane] >> shift_x) * step));
      asm("" : "+r"(word));  // stops the compiler from building the vector lane by lane, at twice the cost
      words[lane] = word;
    }
  }
  for (int index = 0; index < count; index += kLanes) {
    const Ints codes = hn::And(hn::ShiftRightSame(hn::LoadU(IntTag(), &words[index]), component.shift_bits),
                               ints(static_cast<std::int32_t>(component.max_code)));
    store((to_floats(codes) - Floats(component.zero_code)) * Floats(component.value_per_code), values + index);
  }
}

// Does read_pixel() for many columns of a row, with the format test outside the loop. It prefetches the row
// `ahead_rows` below.
inline void gather_pixels(const Picture& picture, int y, int ahead_rows, const Columns& columns, int count,
                          RunBuffers& runs) {
  const Storage storage = picture.components[0].storage;
  if (picture.color_components() == 1 || (storage != Storage::kU8 && storage != Storage::kU16)) {
    for (int index = 0; index < count; ++index) {
      const Pixel pixel = read_pixel(picture, columns[index], y);
      for (int channel = 0; channel < 3; ++channel) *runs.components[channel].at(index) = pixel[channel];
    }
    return;
  }
  const auto gather = storage == Storage::kU8 ? gather_words<std::uint8_t> : gather_words<std::uint16_t>;
  for (int channel = 0; channel < 3; ++channel) {
    gather(picture.components[channel], channel == 0 ? y : picture.chroma_row(y),
           ahead_rows >> (channel == 0 ? 0 : picture.chroma_shift_y), columns,
           channel == 0 ? 0 : picture.chroma_shift_x, count, runs.components[channel].at(0));
  }
}

}  // namespace tonemap::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

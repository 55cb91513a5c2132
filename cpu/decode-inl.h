// Tables and decoding for whole runs. Included once per instruction set.
#if defined(TONEMAP_CPU_DECODE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TONEMAP_CPU_DECODE_INL_H
#undef TONEMAP_CPU_DECODE_INL_H
#else
#define TONEMAP_CPU_DECODE_INL_H
#endif

#include "cpu/mosaic-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tonemap::cpu::HWY_NAMESPACE {

// A float of 2^15 plus a place in a table has the node in its two middle bytes, so it needs no conversion. It stops
// just short of the last node, as a line is loaded together with the next.
HWY_INLINE Floats node_key(Floats position) { return mul_add(position, Floats(kLastNode - 0x1p-8F), Floats(0x1p15F)); }

HWY_INLINE const Line& line_at(const Line* table, const float* key) {
  return table[load_word<std::uint16_t>(reinterpret_cast<const std::uint8_t*>(key) + 1)];
}

// interpolate(), but not limited to 1, for positions whose keys have been stored. Plain loads of whole lines are
// several times as quick as gathers.
#if HWY_TARGET == HWY_SCALAR
HWY_INLINE Floats interpolate_keyed(const Line* table, const float* keys, Floats position) {
  const Line& line = line_at(table, keys);
  return mul_add(Floats(line.slope), position, Floats(line.intercept));
}
#else
// For every fourth key, a block of 128 bits that starts with its line.
template <class Tag>
HWY_INLINE hn::Vec<Tag> load_lines(Tag tag, const Line* table, const float* keys) {
  constexpr std::size_t kCount = hn::MaxLanes(Tag());
  if constexpr (kCount == 4) {
    return hn::LoadU(tag, &line_at(table, keys).intercept);
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, load_lines(half, table, keys + (kCount / 2)), load_lines(half, table, keys));
  }
}

HWY_INLINE Floats interpolate_keyed(const Line* table, const float* keys, Floats position) {
  const FloatTag tag;
  const hn::Repartition<std::uint64_t, FloatTag> pairs;
  // In each block, two intercepts and then two slopes.
  const auto first =
      hn::BitCast(pairs, hn::InterleaveLower(tag, load_lines(tag, table, keys), load_lines(tag, table, keys + 1)));
  const auto second =
      hn::BitCast(pairs, hn::InterleaveLower(tag, load_lines(tag, table, keys + 2), load_lines(tag, table, keys + 3)));
  return mul_add(Floats(hn::BitCast(tag, hn::InterleaveUpper(pairs, first, second))), position,
                 Floats(hn::BitCast(tag, hn::InterleaveLower(pairs, first, second))));
}
#endif

// The steps of decode(), in short loops.
inline void decode_runs(const DecodeParams params, const Line* transfer, int count, RunBuffers& runs,
                        RunBuffers& keys) {
  if ((params.is_rgb && params.transfer == Transfer::kLinear) || params.transfer == Transfer::kCounts) {
    for (int index = 0; index < count; index += kLanes) runs.set(index, decode(params, transfer, runs.get(index)));
    return;
  }
  for (int index = 0; index < count; index += kLanes) {
    const Triple<Floats> signal = signal_of(params, runs.get(index));
    runs.set(index, signal);
    keys.set(index, {node_key(signal.first), node_key(signal.second), node_key(signal.third)});
  }
  for (int index = 0; index < count; index += kLanes) {
    const Triple<Floats> signal = runs.get(index);
    runs.set(index, {interpolate_keyed(transfer, keys.components[0].at(index), signal.first),
                     interpolate_keyed(transfer, keys.components[1].at(index), signal.second),
                     interpolate_keyed(transfer, keys.components[2].at(index), signal.third)});
  }
  for (int index = 0; (params.transfer == Transfer::kHlg || params.is_dolby) && index < count; index += kLanes) {
    runs.set(index, display_light(params, runs.get(index)));
  }
}

}  // namespace tonemap::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

// Draws the output through a lens, a run of blocks at a time. Plain footprints are resampled with a lane for each, and
// widened ones with a vector of four neighbouring words.
#include <limits>

#include "cpu/stages.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/render/warp.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tonemap::cpu::HWY_NAMESPACE {

#define TONEMAP_LANE_FUNCTION HWY_INLINE
#define TONEMAP_LANE_LAMBDA HWY_ATTR __attribute__((always_inline))
// clang-format off: the second builds on the first
#include "core/settings/lens-inl.h"
#include "core/post/footprints-inl.h"
// clang-format on
#undef TONEMAP_LANE_FUNCTION
#undef TONEMAP_LANE_LAMBDA

namespace {
namespace warping {

constexpr int kRunBlocks = 64;

// The footprints of one corner of each block of a run, with an array for each member, so that they are found in
// vectors.
struct Corners {
  std::array<float, kRunBlocks> x;
  std::array<float, kRunBlocks> y;
  std::array<float, kRunBlocks> width_x;
  std::array<float, kRunBlocks> width_y;
  std::array<float, kRunBlocks> coverage;
  std::array<float, kRunBlocks> plain;

  HWY_INLINE Footprint at(int block) const {
    return {x[block], y[block], width_x[block], width_y[block], coverage[block]};
  }
  HWY_INLINE void set(const WarpGroup& group, int block, const FootprintOf<Floats>& own) {
    store(own.x, &x[block]);
    store(own.y, &y[block]);
    store(own.width_x, &width_x[block]);
    store(own.width_y, &width_y[block]);
    store(own.coverage, &coverage[block]);
    store(plainness(group, own), &plain[block]);
  }
};

template <bool kIsFisheye>
HWY_NOINLINE HWY_FLATTEN void find_footprints(const WarpPlan& HWY_RESTRICT plan, const WarpGroup& HWY_RESTRICT group,
                                              Point first, std::array<Corners, 4>& HWY_RESTRICT run) {
  for (int block = 0; block < kRunBlocks && first.x + (2 * block) < group.size.width; block += kLanes) {
    const Floats left = mul_add(lane_numbers(), Floats(2.0F), Floats(static_cast<float>(first.x + (2 * block))));
    const auto [own, right, below, last] =
        footprints_of<kIsFisheye>(plan, group, left, Floats(static_cast<float>(first.y)));
    run[0].set(group, block, own);
    run[1].set(group, block, right);
    run[2].set(group, block, below);
    run[3].set(group, block, last);
  }
}

using RunCodes = std::array<float, kRunBlocks>;

// The components of a group that lie in one plane, whose elements have `words` words.
struct SourcePlane {
  const std::uint8_t* first;
  int stride_bytes;
  int words;
  std::array<int, 4> components;  // for each word of an element; kUnused if it belongs to no component of the group
};

constexpr int kUnused = 4;
using GroupCodes = std::array<RunCodes, kUnused + 1>;

// One of the words that have been gathered from a row.
template <class Word, std::size_t kCount>
HWY_INLINE Floats word_of(const std::array<Ints, kCount>& gathered, int index) {
  constexpr int kBits = 8 * sizeof(Word);
  const Ints own = gathered[index * kBits / 32];
  if constexpr (std::is_same_v<Word, float>) {
    return from_bits(own);
  } else if constexpr (std::is_integral_v<Word>) {
    return to_floats(hn::And(hn::ShiftRightSame(own, index * kBits % 32), ints((1 << kBits) - 1)));
  } else {
    // A half's bits become those of a float with the same sign and mantissa, and a smaller exponent.
    constexpr auto kSignAndRest = static_cast<std::int32_t>(0x8FFFE000U);
    const Ints high = index % 2 == 0 ? hn::ShiftLeft<16>(own) : own;
    return from_bits(hn::And(hn::ShiftRight<3>(high), ints(kSignAndRest))) * Floats(0x1p112F);
  }
}

template <int kTaps>
HWY_INLINE std::array<Floats, kTaps> plain_weights(Floats share) {
  if constexpr (kTaps == 2) {
    return {Floats(1.0F) - share, share};
  } else {
    return cubic_weights(share, 1);
  }
}

// Resamples all plain footprints of a run. The others get the codes of some place inside the picture.
template <class Word, int kWords, int kTaps>
HWY_NOINLINE void resample_plain(const SourcePlane& plane, const Corners& corners, int blocks, GroupCodes& codes) {
  constexpr int kElementBytes = kWords * sizeof(Word);
  constexpr int kTapsBefore = (kTaps / 2) - 1;
  for (int block = 0; block < blocks; block += kLanes) {
    const Floats plain = load(&corners.plain[block]);
    if (hn::AllFalse(FloatTag(), hn::Gt(plain.raw, Floats(0.0F).raw))) continue;
    const Floats x = if_less(Floats(0.0F), plain, load(&corners.x[block]), Floats(kTapsBefore));
    const Floats y = if_less(Floats(0.0F), plain, load(&corners.y[block]), Floats(kTapsBefore));
    const auto across = plain_weights<kTaps>(x - round_down(x));
    const auto down = plain_weights<kTaps>(y - round_down(y));
    const Ints offsets_bytes = hn::Add(hn::Mul(hn::Sub(truncated(y), ints(kTapsBefore)), ints(plane.stride_bytes)),
                                       hn::Mul(hn::Sub(truncated(x), ints(kTapsBefore)), ints(kElementBytes)));
    std::array<Floats, kWords> sums;
    sums.fill(Floats(0.0F));
    for (int row = 0; row < kTaps; ++row) {
      const auto* first =
          reinterpret_cast<const std::int32_t*>(plane.first + (std::ptrdiff_t{row} * plane.stride_bytes));
      std::array<Ints, ceil_div(kTaps * kElementBytes, 4)> gathered;
      HWY_UNROLL(16)
      for (std::size_t index = 0; index < gathered.size(); ++index) {
        gathered[index] = hn::GatherOffset(IntTag(), first + index, offsets_bytes);
      }
      HWY_UNROLL(4)
      for (int word = 0; word < kWords; ++word) {
        Floats sum = across[0] * word_of<Word>(gathered, word);
        HWY_UNROLL(4)
        for (int tap = 1; tap < kTaps; ++tap) {
          sum = mul_add(across[tap], word_of<Word>(gathered, (tap * kWords) + word), sum);
        }
        sums[word] = mul_add(down[row], sum, sums[word]);
      }
    }
    for (int word = 0; word < kWords; ++word) store(sums[word], &codes[plane.components[word]][block]);
  }
}

template <class Word, int kTaps>
void resample_plain_words(const SourcePlane& plane, const Corners& corners, int blocks, GroupCodes& codes) {
  constexpr std::array kByWords{resample_plain<Word, 1, kTaps>, resample_plain<Word, 2, kTaps>,
                                resample_plain<Word, 3, kTaps>, resample_plain<Word, 4, kTaps>};
  kByWords.at(plane.words - 1)(plane, corners, blocks, codes);
}

// The weights of a footprint along one side, which are followed by zeros.
struct TapWeights {
  // NOLINTNEXTLINE(*-member-init): only the weights that are written are read
  HWY_INLINE TapWeights(const SampleAxis& axis, float centre, float width, bool is_cubic)
      : taps(axis, centre, width, is_cubic) {
    const Floats first(taps.distance(0));
    const Floats step(taps.distance(1) - taps.distance(0));
    Floats sums(0.0F);
    for (int tap = 0; tap < taps.count() + 3; tap += kLanes) {
      const Floats index = lane_numbers() + Floats(static_cast<float>(tap));
      const Floats signed_distance = mul_add(index, step, first);
      const Floats distance = maximum(signed_distance, -signed_distance);
      const Floats cubic = if_less(distance, Floats(1.0F), series(distance, 1.0F, 0.0F, -2.5F, 1.5F),
                                   series(distance, 2.0F, -4.0F, 2.5F, -0.5F));
      const Floats own = if_less(index, Floats(static_cast<float>(taps.count())),
                                 is_cubic ? cubic : Floats(1.0F) - distance, Floats(0.0F));
      store(own, &weights[tap]);
      sums = sums + own;
    }
    total = hn::GetLane(hn::SumOfLanes(FloatTag(), sums.raw));
  }

  WarpTaps taps;
  std::array<float, WarpTaps::kMost + 3 + kLanes> weights;
  float total;
};

// Resamples one footprint whose taps across are neighbours.
template <class Word>
HWY_INLINE void resample_wide(const SourcePlane& plane, const TapWeights& across, const TapWeights& down, int block,
                              GroupCodes& codes) {
  const hn::CappedTag<float, 4> quad;
  const auto load_words = [&](const std::uint8_t* address) HWY_ATTR {
    const auto words = hn::LoadU(hn::Rebind<Word, decltype(quad)>(), reinterpret_cast<const Word*>(address));
    if constexpr (std::is_same_v<Word, float>) {
      return words;
    } else if constexpr (std::is_integral_v<Word>) {
      return hn::ConvertTo(quad, hn::PromoteTo(hn::RebindToSigned<decltype(quad)>(), words));
    } else {
      return hn::PromoteTo(quad, words);
    }
  };
  // The lanes are four taps of a plane of single words, and else the words of one tap.
  const bool is_planar = plane.words == 1;
  const std::ptrdiff_t row_step = std::ptrdiff_t{down.taps.stride()} * plane.stride_bytes;
  const std::uint8_t* top = plane.first + (std::ptrdiff_t{down.taps.sample(0)} * plane.stride_bytes);
  auto sum = hn::Zero(quad);
  for (int tap = 0; tap < across.taps.count(); tap += is_planar ? 4 : 1) {
    const std::uint8_t* address = top + (sizeof(Word) * plane.words * across.taps.sample(tap));
    auto column = hn::Zero(quad);
    for (int row = 0; row < down.taps.count(); ++row, address += row_step) {
      column = hn::MulAdd(load_words(address), hn::Set(quad, down.weights[row]), column);
    }
    sum =
        hn::MulAdd(column, is_planar ? hn::LoadU(quad, &across.weights[tap]) : hn::Set(quad, across.weights[tap]), sum);
  }
  std::array<float, 4> words{};
  hn::StoreU(hn::Div(is_planar ? hn::SumOfLanes(quad, sum) : sum, hn::Set(quad, across.total * down.total)), quad,
             words.data());
  for (int word = 0; word < plane.words; ++word) codes[plane.components[word]][block] = words[word];
}

// Draws the samples of one corner of a run of blocks, the first of which goes to `first`.
class RunDrawer {
 public:
  RunDrawer(const WarpPlan& plan, const WarpGroup& group, bool uses_quick_paths) : plan_(plan), group_(group) {
    is_quick_ = uses_quick_paths && kLanes >= 4 && !plan.weighs_by_alpha && plan.sources[0].storage != Storage::kU32;
    for (int index = 0; is_quick_ && index < 4; ++index) {
      if (group.has(index)) is_quick_ = add_to_planes(index);
    }
  }

  void draw(const Corners& corners, int blocks, Point first) {
    const Storage storage = plan_.sources[0].storage;
    if (!is_quick_) {
      for (int block = 0; block < blocks; ++block) draw_any(corners.at(block), {first.x + (2 * block), first.y});
    } else if (storage == Storage::kU8) {
      draw_words<std::uint8_t, Storage::kU8>(corners, blocks, first);
    } else if (storage == Storage::kU16) {
      draw_words<std::uint16_t, Storage::kU16>(corners, blocks, first);
    } else if (storage == Storage::kF16) {
      draw_words<hwy::float16_t, Storage::kF16>(corners, blocks, first);
    } else {
      draw_words<float, Storage::kF32>(corners, blocks, first);
    }
  }

 private:
  // Returns false if the quick paths do not take the component's layout.
  bool add_to_planes(int index) {
    const Component& source = plan_.sources.at(index);
    const int bytes = word_bytes(source.storage);
    if (source.step > 4 * bytes || source.stride_bytes * source.height > std::numeric_limits<int>::max()) return false;
    if (plane_count_ == 0 || planes_.at(plane_count_ - 1).first != source.plane) {
      planes_.at(plane_count_++) = {source.plane,
                                    static_cast<int>(source.stride_bytes),
                                    source.step / bytes,
                                    {kUnused, kUnused, kUnused, kUnused}};
    }
    planes_.at(plane_count_ - 1).components.at(source.offset / bytes) = index;
    return true;
  }

  HWY_NOINLINE void draw_any(const Footprint& at, Point to) const {
    warp_sample(plan_, group_, at, to, [&] { return resampled_codes(plan_, group_, at); });
  }

  template <class Word, Storage kStorage>
  HWY_NOINLINE void draw_words(const Corners& corners, int blocks, Point first) {
    const auto planes = std::span(planes_).first(plane_count_);
    for (const SourcePlane& plane : planes) {
      (group_.is_cubic ? resample_plain_words<Word, 4> : resample_plain_words<Word, 2>)(plane, corners, blocks, codes_);
    }
    const auto word_per_code = static_cast<float>(1 << plan_.sources[0].shift_bits);
    std::array<int, kRunBlocks> left_over;  // NOLINT(*-member-init): only those that are written are read
    int left_count = 0;
    for (int block = 0; block < blocks; ++block) {
      if (block % kLanes == 0 && hn::AllTrue(FloatTag(), hn::Gt(load(&corners.plain[block]).raw, Floats(0.0F).raw))) {
        block += kLanes - 1;
        continue;
      }
      if (corners.plain[block] > 0) continue;
      const Footprint at = corners.at(block);
      if (at.coverage == 1 && at.width_x <= kMostDenseKernelWidth) {
        const TapWeights across(group_.across, at.x, at.width_x, group_.is_cubic);
        const TapWeights down(group_.down, at.y, at.width_y, group_.is_cubic);
        for (const SourcePlane& plane : planes) resample_wide<Word>(plane, across, down, block, codes_);
        continue;
      }
      for (int index = 0; index < 4; ++index) codes_[index][block] = plan_.fill_codes[index] * word_per_code;
      if (at.coverage > 0) left_over[left_count++] = block;
    }
    for (int index = 0; index < 4; ++index) {
      if (!group_.has(index)) continue;
      // This is a copy, as a store of a byte might change whatever a reference names.
      Component target = plan_.targets[index];
      target.storage = kStorage;
      write_run(target, codes_[index], 1 / word_per_code, blocks, first);
    }
    for (const int block : std::span(left_over).first(left_count)) {
      draw_any(corners.at(block), {first.x + (2 * block), first.y});
    }
  }

  HWY_INLINE static void write_run(const Component& target, const RunCodes& words, float code_per_word, int blocks,
                                   Point first) {
    if (target.is_float()) {
      for (int block = 0; block < blocks; ++block) write_warped(target, first.x + (2 * block), first.y, words[block]);
      return;
    }
    std::array<std::int32_t, kRunBlocks> whole;  // NOLINT(*-member-init): only those that are written are read
    for (int block = 0; block < blocks; block += kLanes) {
      const Floats code = mul_add(load(&words[block]), Floats(code_per_word), Floats(0.5F));
      hn::StoreU(truncated(minimum(maximum(code, Floats(0.0F)), Floats(static_cast<float>(target.max_code)))), IntTag(),
                 &whole[block]);
    }
    std::uint8_t* address = target.address(first.x, first.y);
    HWY_UNROLL(4)
    for (int block = 0; block < blocks; ++block, address += std::ptrdiff_t{2} * target.step) {
      write_code(target, address, whole[block]);
    }
  }

  const WarpPlan& plan_;
  const WarpGroup& group_;
  std::array<SourcePlane, 4> planes_{};
  int plane_count_ = 0;
  bool is_quick_;
  GroupCodes codes_{};
};

}  // namespace warping

// A band is drawn in columns, as the rows that a whole row reads would not stay in the cache.
void warp_rows(const WarpPlan& plan, const WarpGroup& group, Rows rows, bool uses_quick_paths) {
  warping::RunDrawer drawer(plan, group, uses_quick_paths);
  std::array<warping::Corners, 4> run;  // NOLINT(*-member-init): it is written before it is read
  for (int left = 0; left < group.size.width; left += 2 * warping::kRunBlocks) {
    const int columns = std::min(group.size.width - left, 2 * warping::kRunBlocks);
    for (int y = rows.begin; y < rows.end; ++y) {
      if (y % 2 == 0) {
        (plan.lens.is_fisheye ? warping::find_footprints<true> : warping::find_footprints<false>)(plan, group,
                                                                                                  {left, y}, run);
      }
      for (int x = 0; x < 2; ++x) drawer.draw(run[(2 * (y % 2)) + x], (columns + 1 - x) / 2, {left + x, y});
    }
  }
}

}  // namespace
}  // namespace tonemap::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tonemap::cpu {

HWY_EXPORT(warp_rows);

void warp(const WarpPlan& plan, const WarpGroup& group, Rows rows, bool uses_quick_paths) {
  HWY_DYNAMIC_DISPATCH(warp_rows)(plan, group, rows, uses_quick_paths);
}

}  // namespace tonemap::cpu
#endif

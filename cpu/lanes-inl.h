// The operations of core/pixel/lanes.h for one SIMD vector, and the per-pixel maths compiled for this instruction set.
// Highway's toggling guard lets the file in once per instruction set.
#if defined(TONEMAP_CPU_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TONEMAP_CPU_LANES_INL_H
#undef TONEMAP_CPU_LANES_INL_H
#else
#define TONEMAP_CPU_LANES_INL_H
#endif

#include <hwy/highway.h>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "core/format/samples.h"
#include "core/pixel/pixel_params.h"
#include "core/post/convolution.h"
#include "cpu/tables.h"

HWY_BEFORE_NAMESPACE();
namespace tonemap::cpu::HWY_NAMESPACE {

#define TONEMAP_LANE_LAMBDA HWY_ATTR __attribute__((always_inline))

namespace hn = hwy::HWY_NAMESPACE;
using FloatTag = hn::ScalableTag<float>;
using IntTag = hn::RebindToSigned<FloatTag>;
using Ints = hn::Vec<IntTag>;

inline constexpr int kLanes = static_cast<int>(hn::MaxLanes(FloatTag()));

struct Floats {
  hn::Vec<FloatTag> raw;

  Floats() = default;  // NOLINT(*-member-init): as a float
  HWY_INLINE explicit Floats(hn::Vec<FloatTag> vector) : raw(vector) {}
  HWY_INLINE explicit Floats(float value) : raw(hn::Set(FloatTag(), value)) {}
};

HWY_INLINE Floats load(const float* from) { return Floats(hn::LoadU(FloatTag(), from)); }
HWY_INLINE void store(Floats value, float* to) { hn::StoreU(value.raw, FloatTag(), to); }
HWY_INLINE Ints ints(std::int32_t value) { return hn::Set(IntTag(), value); }
HWY_INLINE Floats to_floats(Ints value) { return Floats(hn::ConvertTo(FloatTag(), value)); }

// The value must fit an integer. Highway's conversion saturates, which on AVX2 takes four more instructions.
HWY_INLINE Ints truncated(Floats value) {
#if HWY_TARGET == HWY_AVX2
  return {_mm256_cvttps_epi32(value.raw.raw)};
#else
  return hn::ConvertTo(IntTag(), value.raw);
#endif
}

HWY_INLINE Ints bits_of(Floats value) { return hn::BitCast(IntTag(), value.raw); }
HWY_INLINE Floats from_bits(Ints bits) { return Floats(hn::BitCast(FloatTag(), bits)); }
HWY_INLINE Floats lane_numbers() { return Floats(hn::Iota(FloatTag(), 0)); }

HWY_INLINE Floats operator+(Floats a, Floats b) { return Floats(hn::Add(a.raw, b.raw)); }
HWY_INLINE Floats operator-(Floats a, Floats b) { return Floats(hn::Sub(a.raw, b.raw)); }
HWY_INLINE Floats operator-(Floats a) { return Floats(hn::Neg(a.raw)); }
HWY_INLINE Floats operator*(Floats a, Floats b) { return Floats(hn::Mul(a.raw, b.raw)); }
HWY_INLINE Floats mul_add(Floats a, Floats b, Floats c) { return Floats(hn::MulAdd(a.raw, b.raw, c.raw)); }
HWY_INLINE Floats minimum(Floats a, Floats b) { return Floats(hn::Min(a.raw, b.raw)); }
HWY_INLINE Floats maximum(Floats a, Floats b) { return Floats(hn::Max(a.raw, b.raw)); }
HWY_INLINE Floats saturate(Floats a) { return minimum(maximum(a, Floats(0.0F)), Floats(1.0F)); }

// Floats from 0 up order like integers, whose comparisons leave the multipliers of AMD's processors free. On x86, the
// NaN of an invalid operation is negative, and so still becomes 0.
HWY_INLINE Floats higher_of_positive(Floats a, Floats positive) {
  return HWY_ARCH_X86 ? from_bits(hn::Max(bits_of(a), bits_of(positive))) : maximum(a, positive);
}
HWY_INLINE Floats saturated_mul_add(Floats a, Floats b, Floats c) {
  return from_bits(hn::Min(bits_of(higher_of_positive(mul_add(a, b, c), Floats(0.0F))), bits_of(Floats(1.0F))));
}
HWY_INLINE Floats positive_mul_add(Floats a, Floats b, Floats c) {
  return higher_of_positive(mul_add(a, b, c), Floats(0.0F));
}

HWY_INLINE Floats round_down(Floats a) { return Floats(hn::Floor(a.raw)); }
HWY_INLINE Floats reciprocal(Floats a) { return Floats(hn::Div(Floats(1.0F).raw, a.raw)); }
HWY_INLINE Floats square_root(Floats a) { return Floats(hn::Sqrt(a.raw)); }

// On x86, one step of Newton's method from the estimate is as exact as a root and a division, and spares the divider.
HWY_INLINE Floats inverse_root(Floats a) {
  if (!HWY_ARCH_X86 || HWY_TARGET > HWY_SSE4) return reciprocal(square_root(a));
  const Floats estimate(hn::ApproximateReciprocalSqrt(a.raw));
  return mul_add(a * estimate, estimate * Floats(-0.5F), Floats(1.5F)) * estimate;
}

HWY_INLINE Floats if_less(Floats a, Floats b, Floats then, Floats otherwise) {
  return Floats(hn::IfThenElse(hn::Lt(a.raw, b.raw), then.raw, otherwise.raw));
}

HWY_INLINE Floats pick(const float* table, Floats index) {
  return Floats(hn::GatherIndex(FloatTag(), table, truncated(index)));
}

HWY_INLINE std::array<Floats, 3> pick_three(const float* table, Floats index) {
  const Ints first = hn::Mul(truncated(index), ints(kEntryFloats));
  return {Floats(hn::GatherIndex(FloatTag(), table, first)), Floats(hn::GatherIndex(FloatTag(), table + 1, first)),
          Floats(hn::GatherIndex(FloatTag(), table + 2, first))};
}

HWY_INLINE Floats highest_from_zero(Floats a, Floats b, Floats c) {
  return higher_of_positive(a, higher_of_positive(b, higher_of_positive(c, Floats(0.0F))));
}
HWY_INLINE Floats lowest_below(Floats a, Floats b, Floats c, float limit) {
  return minimum(minimum(a, b), minimum(c, Floats(limit)));
}

#if HWY_TARGET == HWY_SCALAR
HWY_INLINE Floats interpolate(const Line* table, Floats position) {
  const Line& line = table[hn::GetLane(truncated(position * Floats(kLastNode)))];
  return saturated_mul_add(Floats(line.slope), position, Floats(line.intercept));
}
HWY_INLINE std::array<Floats, 2> curve_and_detail(const Line* curve, const DetailNode* detail, Floats position) {
  const DetailNode& node = detail[hn::GetLane(truncated(position * Floats(kLastNode)))];
  return {interpolate(curve, position), Floats(node.detail_gain)};
}
#else
// Loads 128 bits from the table at every fourth offset, and joins them into one vector.
template <class Tag>
HWY_INLINE hn::Vec<Tag> load_entries(Tag tag, const void* table, const std::int32_t* offsets_bytes) {
  constexpr std::size_t kCount = hn::MaxLanes(Tag());
  if constexpr (kCount == 4) {
    return hn::LoadU(tag, reinterpret_cast<const float*>(static_cast<const char*>(table) + *offsets_bytes));
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, load_entries(half, table, offsets_bytes + (kCount / 2)),
                       load_entries(half, table, offsets_bytes));
  }
}

// The first three floats at each lane's node. Plain loads are several times as quick as gathers.
template <class Entry>
HWY_INLINE std::array<Floats, 3> load_nodes(const Entry* table, Floats position) {
  // The position stops just short of the last node, because each load also reads the bytes after its entry.
  const Ints node = truncated(position * Floats(kLastNode - 0x1p-12F));
  alignas(64) std::array<std::int32_t, kLanes> offsets_bytes;  // NOLINT(*-member-init)
  hn::Store(hn::ShiftLeft<std::countr_zero(sizeof(Entry))>(node), IntTag(), offsets_bytes.data());
  asm("" : "+m"(offsets_bytes));  // keeps the offsets in memory; extracting them from a register is slower
  const FloatTag tag;
  const hn::Repartition<std::uint64_t, FloatTag> pairs;
  const auto entries = [&](int lane)
                           TONEMAP_LANE_LAMBDA { return load_entries(tag, table, offsets_bytes.data() + lane); };
  const auto fronts = [&](int lane) TONEMAP_LANE_LAMBDA {
    return hn::BitCast(pairs, hn::InterleaveLower(tag, entries(lane), entries(lane + 1)));
  };
  const auto backs = [&](int lane) TONEMAP_LANE_LAMBDA {
    return hn::BitCast(pairs, hn::InterleaveUpper(tag, entries(lane), entries(lane + 1)));
  };
  return {Floats(hn::BitCast(tag, hn::InterleaveLower(pairs, fronts(0), fronts(2)))),
          Floats(hn::BitCast(tag, hn::InterleaveUpper(pairs, fronts(0), fronts(2)))),
          Floats(hn::BitCast(tag, hn::InterleaveLower(pairs, backs(0), backs(2))))};
}

HWY_INLINE Floats interpolate(const Line* table, Floats position) {
  const auto [intercept, slope, unused] = load_nodes(table, position);
  return saturated_mul_add(slope, position, intercept);
}

HWY_INLINE std::array<Floats, 2> curve_and_detail(const Line* /*curve*/, const DetailNode* detail, Floats position) {
  const auto [intercept, slope, detail_gain] = load_nodes(detail, position);
  return {saturated_mul_add(slope, position, intercept), detail_gain};
}
#endif

HWY_INLINE Floats interpolate(const TransferTable* table, Floats position) {
  if (kLanes != TransferTable::kOctaves || !table->has_polynomials) return interpolate(table->lines, position);
  const Floats key = mul_add(position, Floats(table->signal_per_position), Floats(TransferTable::kLeastKey));
  const auto octave = hn::IndicesFromVec(FloatTag(), hn::And(hn::ShiftRight<23>(bits_of(key)), ints(kLanes - 1)));
  const auto term = [&](int power) TONEMAP_LANE_LAMBDA {
    return Floats(hn::TableLookupLanes(load(table->terms[power].data()).raw, octave));
  };
  Floats root = term(TransferTable::kTerms - 1);
  for (int power = TransferTable::kTerms - 2; power >= 0; --power) root = mul_add(root, position, term(power));
  return (root * root) * (root * root);
}

// This is defined in color_math-inl.h.
template <class F, class... Rest>
HWY_INLINE F polynomial(F x, float constant, Rest... rest);

// Highway's own Log and Exp are exact to the last bit, at twice the cost. These minimax fits are good to 3e-6, and
// exact at powers of two.
HWY_INLINE Floats log_2(Floats a) {
  constexpr std::int32_t kRootOfHalf = 0x3F3504F3;
  const Ints exponent = hn::ShiftRight<23>(hn::Sub(bits_of(a), ints(kRootOfHalf)));
  const Floats x = from_bits(hn::Sub(bits_of(a), hn::ShiftLeft<23>(exponent))) - Floats(1.0F);
  return mul_add(polynomial(x, 1.44271349F, -0.721131825F, 0.479347744F, -0.36749047F, 0.322157908F, -0.206593416F), x,
                 to_floats(exponent));
}

// Returns 2 to the power of a, for a from -126 to 127.
HWY_INLINE Floats exp_2(Floats a) {
  const Floats rounder(0x1.8p23F);
  const Floats whole = a + rounder;
  const Floats power =
      polynomial(a - (whole - rounder), 1.0F, 0.693124187F, 0.240240986F, 0.0559064813F, 0.00958287326F);
  return from_bits(hn::Add(bits_of(power), hn::ShiftLeft<23>(bits_of(whole))));
}

// A fast power function, accurate to 0.04 of an 8-bit code and exact at 1. The exponent must be at most 2.4.
HWY_INLINE Floats raise(Floats base, float exponent) {
  // The base is clamped so that the result is not subnormal.
  const Ints bits = bits_of(maximum(base, Floats(exponent > 1 ? 1e-15F : 1e-30F)));
  // A float's bits, read as an integer, approximate its logarithm. A polynomial in the mantissa corrects the error.
  constexpr float kBit = 0x1p-23F;
  const Floats mantissa = to_floats(hn::And(bits, ints(0x7FFFFF)));
  const Floats stops = mul_add(polynomial(mantissa, 0.43872578F, -0.677783347F * kBit, 0.321187279F * kBit * kBit,
                                          -0.0821297097F * kBit * kBit * kBit),
                               mantissa, to_floats(hn::Sub(bits, bits_of(Floats(1.0F)))));
  const Floats scale(exponent * kBit);
  const Floats rounder(0x1.8p23F);
  const Floats rounded = mul_add(stops, scale, rounder);
  const Floats power =
      polynomial(mul_add(stops, scale, rounder - rounded), 1.0F, 0.693282927F, 0.242210959F, 0.0550089314F);
  return from_bits(hn::Add(bits_of(power), hn::ShiftLeft<23>(bits_of(rounded))));
}

#define TONEMAP_LANE_FUNCTION HWY_INLINE
#include "core/pixel/pixel_math-inl.h"
#undef TONEMAP_LANE_FUNCTION
#undef TONEMAP_LANE_LAMBDA

}  // namespace tonemap::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

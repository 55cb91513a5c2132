// The operations that gamut mapping needs, for two vectors at once and with the processor's estimates of reciprocals.
// Its dependency chains are long, and two of them side by side keep the vector units busy. Included once per
// instruction set.
#if defined(TONEMAP_CPU_ROUGH_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TONEMAP_CPU_ROUGH_LANES_INL_H
#undef TONEMAP_CPU_ROUGH_LANES_INL_H
#else
#define TONEMAP_CPU_ROUGH_LANES_INL_H
#endif

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tonemap::cpu::HWY_NAMESPACE {

// The estimates of x86 have 12 bits. Others have as few as 8, and are not used.
inline constexpr bool kHasGoodEstimates = HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4;

HWY_INLINE Floats rough_inverse_root(Floats a) {
  return kHasGoodEstimates ? Floats(hn::ApproximateReciprocalSqrt(a.raw)) : inverse_root(a);
}
HWY_INLINE Floats rough_reciprocal(Floats a) {
  return kHasGoodEstimates ? Floats(hn::ApproximateReciprocal(a.raw)) : reciprocal(a);
}

struct Rough {
  Floats upper;
  Floats lower;

  Rough() = default;  // NOLINT(*-member-init): as a float
  HWY_INLINE Rough(Floats upper_row, Floats lower_row) : upper(upper_row), lower(lower_row) {}
  HWY_INLINE explicit Rough(float value) : upper(value), lower(value) {}
};

template <>
struct Precision<Rough> : Precision<Floats> {
  static constexpr bool kIsCoarse = true;
  static constexpr float kAboveOne = 1 + 0x1p-10F;
};

// NOLINTBEGIN(bugprone-macro-parentheses): names of functions
#define TONEMAP_ON_BOTH(name, of_vectors)                                                    \
  template <std::same_as<Rough>... Rest>                                                     \
  HWY_INLINE Rough name(Rough first, Rest... rest) {                                         \
    return {of_vectors(first.upper, rest.upper...), of_vectors(first.lower, rest.lower...)}; \
  }
// NOLINTEND(bugprone-macro-parentheses)
TONEMAP_ON_BOTH(mul_add, mul_add)
TONEMAP_ON_BOTH(saturated_mul_add, saturated_mul_add)
TONEMAP_ON_BOTH(minimum, minimum)
TONEMAP_ON_BOTH(maximum, maximum)
TONEMAP_ON_BOTH(saturate, saturate)
TONEMAP_ON_BOTH(if_less, if_less)
TONEMAP_ON_BOTH(highest_from_zero, highest_from_zero)
TONEMAP_ON_BOTH(inverse_root, rough_inverse_root)
TONEMAP_ON_BOTH(reciprocal, rough_reciprocal)
#undef TONEMAP_ON_BOTH

HWY_INLINE Rough operator+(Rough a, Rough b) { return {a.upper + b.upper, a.lower + b.lower}; }
HWY_INLINE Rough operator-(Rough a, Rough b) { return {a.upper - b.upper, a.lower - b.lower}; }
HWY_INLINE Rough operator*(Rough a, Rough b) { return {a.upper * b.upper, a.lower * b.lower}; }
HWY_INLINE Rough operator-(Rough a) { return {-a.upper, -a.lower}; }

HWY_INLINE Triple<Rough> side_by_side(const Triple<Floats>& upper, const Triple<Floats>& lower) {
  return {{upper.first, lower.first}, {upper.second, lower.second}, {upper.third, lower.third}};
}

HWY_INLINE void set_apart(const Triple<Rough>& both, Triple<Floats>& upper, Triple<Floats>& lower) {
  upper = {both.first.upper, both.second.upper, both.third.upper};
  lower = {both.first.lower, both.second.lower, both.third.lower};
}

}  // namespace tonemap::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

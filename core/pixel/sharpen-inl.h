// The per-sample maths of sharpening. Part of core/pixel/pixel_math-inl.h.

template <class F>
TONEMAP_LANE_FUNCTION F magnitude(F across, F down) {
  return square_root(mul_add(across, across, down * down));
}

// The fraction of sharpening to apply: 1 for a gradient at the threshold, falling to 0 at half of it.
template <class F>
TONEMAP_LANE_FUNCTION F edge_share(float inverse_threshold, F gradient) {
  return saturated_mul_add(gradient, F(2 * inverse_threshold), F(-1.0F));
}

// Adds `change`, and clamps the overshoot at black and white. A value that was already beyond them is not pulled in.
template <class F>
TONEMAP_LANE_FUNCTION F sharpened(F value, F change) {
  return minimum(maximum(value + change, minimum(value, F(0.0F))), maximum(value, F(1.0F)));
}

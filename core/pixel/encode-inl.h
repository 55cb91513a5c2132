// From linear light to the output's R'G'B'. Part of pixel_math-inl.h.

// Linear light from 0 to 1 as output code values.
template <class F>
TONEMAP_LANE_FUNCTION F srgb_code(F light, F root) {
  return if_less(light, F(0.0031308F), light * F(12.92F), mul_add(root, F(1.055F), F(-0.055F)));
}

template <class F>
TONEMAP_LANE_FUNCTION Triple<F> encode(const EncodeParams& params, const Triple<F>& light) {
  const Triple<F> root{raise(light.first, params.inverse_gamma), raise(light.second, params.inverse_gamma),
                       raise(light.third, params.inverse_gamma)};
  if (params.transfer != Transfer::kSrgb) return root;
  return {srgb_code(light.first, root.first), srgb_code(light.second, root.second), srgb_code(light.third, root.third)};
}

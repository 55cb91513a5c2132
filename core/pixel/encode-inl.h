// From linear light, 0 to 1, to the output's R'G'B'. Part of pixel_math-inl.h.

template <class F>
TONEMAP_LANE_FUNCTION Triple<F> raise_each(const Triple<F>& rgb, float exponent) {
  return {raise(rgb.first, exponent), raise(rgb.second, exponent), raise(rgb.third, exponent)};
}

template <class F>
TONEMAP_LANE_FUNCTION F srgb_code(F light, F root) {
  return if_less(light, F(0.0031308F), light * F(12.92F), mul_add(root, F(1.055F), F(-0.055F)));
}

// The inverse EOTF of PQ (SMPTE ST 2084). A minimax polynomial for the signal's fourth root replaces a division and a
// power, and is accurate to 0.1 of a 10-bit code.
template <class F>
TONEMAP_LANE_FUNCTION F pq_code(F light) {
  const F root = polynomial(raise(light, float{kPqM1}), -0.033422435F, 5.089501F, -14.745555F, 28.768052F, -36.667647F,
                            29.08374F, -12.97507F, 2.4803755F);
  const F square = root * root;
  return square * square;
}

// The HLG OETF of BT.2100.
template <class F>
TONEMAP_LANE_FUNCTION F hlg_code(F scene) {
  constexpr float kAPerStop = 0.17883277F * 0.69314718F;
  const F stops = log_2(maximum(mul_add(scene, F(12.0F), F(-0.28466892F)), F(0.5F)));
  return if_less(scene, F(1.0F / 12), square_root(scene) * F(1.7320508F),
                 saturated_mul_add(stops, F(kAPerStop), F(0.55991073F)));
}

template <class F>
TONEMAP_LANE_FUNCTION Triple<F> encode_pq(const EncodeParams& params, const Triple<F>& light) {
  const F scale(params.share_of_range);
  return {pq_code(light.first * scale), pq_code(light.second * scale), pq_code(light.third * scale)};
}

template <class F>
TONEMAP_LANE_FUNCTION Triple<F> encode_hlg(const EncodeParams& params, const Triple<F>& light) {
  const F scale(params.share_of_range);
  // Applies the inverse OOTF. HLG cannot encode a saturated colour at peak luminance, so such a colour is dimmed to
  // keep its hue.
  const F luminance = mul_add(weigh(params.luminance, light), scale, F(1e-20F));
  const F top = highest_from_zero(light.first, light.second, light.third) + F(1e-20F);
  const F gain = minimum(raise(luminance, params.hlg_exponent) * scale, reciprocal(top));
  return {hlg_code(light.first * gain), hlg_code(light.second * gain), hlg_code(light.third * gain)};
}

template <class F>
TONEMAP_LANE_FUNCTION Triple<F> encode_hdr(const EncodeParams& params, const Triple<F>& light) {
  return params.transfer == Transfer::kPq ? encode_pq(params, light) : encode_hlg(params, light);
}

template <class F>
TONEMAP_LANE_FUNCTION Triple<F> encode_srgb(const EncodeParams& params, const Triple<F>& light) {
  const Triple<F> root = raise_each(light, params.inverse_gamma);
  return {srgb_code(light.first, root.first), srgb_code(light.second, root.second), srgb_code(light.third, root.third)};
}

template <class F>
TONEMAP_LANE_FUNCTION Triple<F> encode(const EncodeParams& params, const Triple<F>& light) {
  if (params.transfer == Transfer::kPq || params.transfer == Transfer::kHlg) return encode_hdr(params, light);
  return params.transfer == Transfer::kSrgb ? encode_srgb(params, light) : raise_each(light, params.inverse_gamma);
}

// The display light of finished codes. `transfer` is the output's EOTF, or for HLG its inverse OETF.
template <class F>
TONEMAP_LANE_FUNCTION Triple<F> shown_light(const EncodeParams& params, const Line* transfer, const Triple<F>& codes) {
  const Triple<F> light{interpolate(transfer, saturate(codes.first)), interpolate(transfer, saturate(codes.second)),
                        interpolate(transfer, saturate(codes.third))};
  if (params.transfer != Transfer::kHlg) return light;
  const F gain = raise(weigh(params.luminance, light) + F(1e-20F), (1 / (1 + params.hlg_exponent)) - 1);
  return {light.first * gain, light.second * gain, light.third * gain};
}

// Encodes resampled light, which rounding may have taken beyond the peak. HLG dims what exceeds its range by itself.
template <class F>
TONEMAP_LANE_FUNCTION Triple<F> encode_resampled(const EncodeParams& params, const Triple<F>& light) {
  if (params.transfer != Transfer::kHlg) return encode(params, saturate_each(light));
  const F zero(0.0F);
  return encode_hlg(params,
                    Triple<F>{maximum(light.first, zero), maximum(light.second, zero), maximum(light.third, zero)});
}

// Undoes the weighting by alpha after resampling.
template <class F>
TONEMAP_LANE_FUNCTION Triple<F> unweighted(const Triple<F>& light, F weight) {
  const F gain = reciprocal(maximum(weight, F(kLeastAlphaWeight)));
  return {light.first * gain, light.second * gain, light.third * gain};
}

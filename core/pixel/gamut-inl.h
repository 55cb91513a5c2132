// Gamut mapping: turns a pixel and its target luminance into a colour inside the output's gamut. Part of
// pixel_math-inl.h.

// For SDR input, the gain that brings a colour as close to luminance `wanted` as the gamut allows. Its luminance
// `level` and highest channel `top` must be positive. The highest channel rolls off along a Moebius curve, but is never
// dimmed below its input value.
template <class F>
TONEMAP_LANE_FUNCTION F sdr_gain(const RenderParams& params, F level, F top, F wanted) {
  constexpr float kShoulder = tuning::kSdrShoulder;
  constexpr float kLeastRoom = 1e-7F;
  const F inverse_product = reciprocal(top * level);  // one reciprocal gives both 1 / top and 1 / level
  const F inverse_top = inverse_product * level;
  const F wanted_gain = wanted * (inverse_product * top);

  const F room = mul_add(wanted, F(-kShoulder), F(kShoulder + kLeastRoom));
  const F excess = maximum(mul_add(wanted_gain, top, mul_add(wanted, F(-kShoulder), F(kShoulder - 1))), F(0.0F));
  const F rolled_gain = wanted_gain - (excess * excess * reciprocal(excess + room) * inverse_top);
  const F source_gain = minimum(maximum(inverse_top, F(1.0F)), F(params.exposure_gain));
  return maximum(rolled_gain, minimum(wanted_gain, source_gain));
}

inline constexpr float kLeastLight = 1e-12F;

// Scales an SDR colour towards luminance `wanted`. It only adds white and applies a common gain, so hue is kept.
template <class F>
TONEMAP_LANE_FUNCTION Triple<F> scale_sdr_color(const RenderParams& params, const Triple<F>& rgb, F level, F wanted) {
  const F lowest = lowest_below(rgb.first, rgb.second, rgb.third, -kLeastLight);
  const F gain = sdr_gain(params, level - lowest, highest_from_zero(rgb.first, rgb.second, rgb.third) - lowest, wanted);
  return scale_and_clip(rgb, gain, F(0.0F) - (lowest * gain));
}

// The gain of scale_sdr_color() for decoded light that is already in the output's primaries.
template <class F>
TONEMAP_LANE_FUNCTION F sdr_light_gain(const PixelParams& params, const Triple<F>& light, F level, F wanted) {
  const F unit(params.decode.channel_level);
  const F top = mul_add(highest_from_zero(light.first, light.second, light.third), unit, F(kLeastLight));
  return sdr_gain(params.render, level + F(kLeastLight), top, wanted) * unit;
}

template <class F>
TONEMAP_LANE_FUNCTION void remove_veil(float veil_level, Triple<F>& rgb, F& level) {
  const F veil = minimum(F(veil_level), level * F(tuning::kMostVeilShare));
  rgb = {rgb.first - veil, rgb.second - veil, rgb.third - veil};
  level = level - veil;
}

// Step 1 of HDR gamut mapping. It subtracts a fraction of the lowest channel from all three, which raises saturation
// once luminance is restored. Outside the gamut the lowest channel is negative and is added to green in full, so deep
// reds keep their shading as orange and blues do not turn purple.
template <class F>
TONEMAP_LANE_FUNCTION Triple<F> enrich_within_gamut(const auto& look, const Triple<F>& rgb) {
  const F lowest = minimum(minimum(rgb.first, rgb.second), rgb.third);
  const F share = -F(look.vibrance);
  return {positive_mul_add(lowest, share, rgb.first), maximum(mul_add(lowest, share, rgb.second), rgb.second - lowest),
          positive_mul_add(lowest, share, rgb.third)};
}

// Step 2 of HDR gamut mapping. It scales a colour to the curve's luminance w, then dims it so that its highest channel
// m stays below 1. The factor is 1 / sqrt(max(softness (1 - w^2) + m^2, 1)), which is 1 for a grey. Returns the
// luminance that remains.
template <class F>
TONEMAP_LANE_FUNCTION F roll_off(const auto& luminance, const auto& look, Triple<F>& color, F w) {
  const F level = weigh(luminance, color);
  const F top = highest_from_zero(color.first, color.second, color.third);
  const F level_squared = mul_add(level, level, F(Precision<F>::kLeastSquare));
  const F soft = level_squared * F(look.knee_softness);
  // With coarse rounding, a grey's two squares are only equal if they are computed alike.
  const F excess =
      Precision<F>::kIsCoarse ? mul_add(top, top, F(Precision<F>::kLeastSquare)) - soft : mul_add(top, top, -soft);
  const F bound = mul_add(w * w, excess, soft);
  const F gain = w * inverse_root(maximum(bound, level_squared));
  color = {color.first * gain, color.second * gain, color.third * gain};
  // Coarse rounding must not pass for lost luminance, as whitening would then tint greys and lift empty channels.
  if constexpr (Precision<F>::kIsCoarse) return if_less(level_squared, bound, saturated_product(gain, level), w);
  return gain * level;
}

// The share of lost luminance that comes back as white. It grows with the input's brightness, its axis `position`.
template <class F>
TONEMAP_LANE_FUNCTION F whitening_at(const Line& ramp, F position) {
  const F brightness = saturated_mul_add(position, F(ramp.slope), F(ramp.intercept));
  return mul_add(brightness * brightness, brightness * F(1 - tuning::kLeastWhitening), F(tuning::kLeastWhitening));
}

// Step 3 of HDR gamut mapping. It restores the share `whitening` of the lost luminance by adding white.
// An orange also gains some green, which imitates the Bezold-Bruecke shift that makes bright fire look yellow.
template <class F>
TONEMAP_LANE_FUNCTION Triple<F> whiten(const auto& look, const Triple<F>& color, F whitening, F w, F shown) {
  const F lost_share = (w - shown) * reciprocal(F(Precision<F>::kAboveOne) - shown);
  const F white = saturated_product(lost_share, whitening);
  const F orange = saturated_difference(color.first, color.second) * (color.second * F(look.warmth));
  const F red_pace = mul_add(white, F(1 - tuning::kRedWhiteningPace), F(tuning::kRedWhiteningPace));
  const F blue_pace = saturated_mul_add(white, F(tuning::kBlueCatchUp), F(tuning::kBlueWhiteningPace));
  const auto whitened = [](F channel, F share)
                            TONEMAP_LANE_LAMBDA { return saturated_mul_add(F(1.0F) - channel, share, channel); };
  return {whitened(color.first, white * red_pace), whitened(color.second, mul_add(orange, lost_share - white, white)),
          whitened(color.third, white * blue_pace)};
}

// HDR output: one factor takes `level` to `wanted`, or the highest channel to the peak, so hue and saturation are kept.
template <class F>
TONEMAP_LANE_FUNCTION Triple<F> scale_hdr_color(const Triple<F>& rgb, F level, F wanted) {
  const F top = highest_from_zero(rgb.first, rgb.second, rgb.third);
  return scale_and_clip(rgb, wanted * reciprocal(maximum(level, mul_add(top, wanted, F(1e-20F)))), F(0.0F));
}

// The colour under method `equalize`. The result is in code values, not light.
template <class F>
TONEMAP_LANE_FUNCTION Triple<F> equalize_color(const RenderParams& params, const Tables& tables, const Triple<F>& rgb,
                                               F level) {
  const F code = pick(tables.bin_codes, bin_of(tables.bins, stops_above_black(level)));
  return scale_and_clip(rgb, code * F(params.exposure_gain) * reciprocal(maximum(level, F(1e-20F))), F(0.0F));
}

// The colour under method `none`, as linear light. Counts are raised to the display gamma, which the output encoding
// then undoes.
template <class F>
TONEMAP_LANE_FUNCTION Triple<F> clip_light(const RenderParams& params, const Triple<F>& rgb, float gain) {
  if (params.kind != SceneKind::kCounts) return scale_and_clip(rgb, F(gain * params.white_light), F(0.0F));
  return grey(raise(saturate(rgb.second * F(gain)), static_cast<float>(kDisplayGamma)) * F(params.white_light));
}

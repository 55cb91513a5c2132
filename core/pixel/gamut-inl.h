// From an output luminance to a colour inside the output's gamut. Part of pixel_math-inl.h.

// SDR: the gain that takes a colour of luminance `level` and highest channel `top`, both above 0, as near to `wanted`
// as the output's gamut allows. The highest channel has a Moebius shoulder, but is never dimmed below the source's,
// which already fitted.
template <class F>
TONEMAP_LANE_FUNCTION F sdr_gain(const RenderParams& params, F level, F top, F wanted) {
  constexpr float kShoulder = tuning::kSdrShoulder;
  constexpr float kLeastRoom = 1e-7F;
  const F inverse_product = reciprocal(top * level);  // one division serves for two
  const F inverse_top = inverse_product * level;
  const F wanted_gain = wanted * (inverse_product * top);

  const F room = mul_add(wanted, F(-kShoulder), F(kShoulder + kLeastRoom));
  const F excess = maximum(mul_add(wanted_gain, top, mul_add(wanted, F(-kShoulder), F(kShoulder - 1))), F(0.0F));
  const F rolled_gain = wanted_gain - (excess * excess * reciprocal(excess + room) * inverse_top);
  const F source_gain = minimum(maximum(inverse_top, F(1.0F)), F(params.exposure_gain));
  return maximum(rolled_gain, minimum(wanted_gain, source_gain));
}

inline constexpr float kLeastLight = 1e-12F;

// Only white is ever added and only a common factor applied, so hue is kept.
template <class F>
TONEMAP_LANE_FUNCTION Triple<F> scale_sdr_color(const RenderParams& params, const Triple<F>& rgb, F level, F wanted) {
  const F lowest = lowest_below(rgb.first, rgb.second, rgb.third, -kLeastLight);
  const F gain = sdr_gain(params, level - lowest, highest_from_zero(rgb.first, rgb.second, rgb.third) - lowest, wanted);
  return scale_and_clip(rgb, gain, F(0.0F) - (lowest * gain));
}

// The same as a gain on decoded light, which is in the output's primaries already.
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

// HDR: gamut mapping has three steps. The first takes a share of the lowest channel off all three, which raises
// saturation once luminance is restored. Outside the gamut the lowest channel is negative, and green gains all of it:
// deep reds then keep their shading as orange, and blues do not turn purple.
template <class F>
TONEMAP_LANE_FUNCTION Triple<F> enrich_within_gamut(const ColorLook& look, const Triple<F>& rgb) {
  const F zero(0.0F);
  const F lowest = minimum(minimum(rgb.first, rgb.second), rgb.third);
  const F taken = lowest * F(look.vibrance);
  return {maximum(rgb.first - taken, zero), rgb.second - minimum(taken, lowest), maximum(rgb.third - taken, zero)};
}

// The second scales a colour to the curve's luminance w, and dims it so that its highest channel m stays below 1. The
// factor is 1 / sqrt(max(softness (1 - w^2) + m^2, 1)), which is 1 for a grey. It returns the luminance that is left.
template <class F>
TONEMAP_LANE_FUNCTION F roll_off(const RenderParams& params, const ColorLook& look, Triple<F>& color, F w) {
  const F level = weigh(params.luminance, color);
  const F top = highest_from_zero(color.first, color.second, color.third);
  const F level_squared = mul_add(level, level, F(1e-30F));
  const F soft = level_squared * F(look.knee_softness);
  const F gain = w * inverse_root(maximum(mul_add(w * w, mul_add(top, top, F(0.0F) - soft), soft), level_squared));
  color = {color.first * gain, color.second * gain, color.third * gain};
  return gain * level;
}

// The third gives the lost luminance back as white, the more the higher the input's `position`. Of what is still lost,
// an orange gets some back as green. That imitates the Bezold-Bruecke shift, by which bright fire looks yellow.
template <class F>
TONEMAP_LANE_FUNCTION Triple<F> whiten(const Tables& tables, const Triple<F>& color, F position, F w, F shown) {
  const F lost_share = (w - shown) * reciprocal(F(1.00001F) - shown);
  const F brightness = saturated_mul_add(position, F(tables.whitening.slope), F(tables.whitening.intercept));
  const F whitening =
      mul_add(brightness * brightness, brightness * F(1 - tuning::kLeastWhitening), F(tuning::kLeastWhitening));
  const F white = saturated_mul_add(lost_share, whitening, F(0.0F));
  const F orange = saturate(color.first - color.second) * (color.second * F(tables.look.warmth));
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

// Method `equalize`, which gives code values.
template <class F>
TONEMAP_LANE_FUNCTION Triple<F> equalize_color(const RenderParams& params, const Tables& tables, const Triple<F>& rgb,
                                               F level) {
  const F code = pick(tables.bin_codes, bin_of(tables.bins, stops_above_black(level)));
  return scale_and_clip(rgb, code * F(params.exposure_gain) * reciprocal(maximum(level, F(1e-20F))), F(0.0F));
}

// Method `none`, as linear light. Counts are shown as they are, which undoes the encoding to come.
template <class F>
TONEMAP_LANE_FUNCTION Triple<F> clip_light(const RenderParams& params, const Triple<F>& rgb, float gain) {
  if (params.kind != SceneKind::kCounts) return scale_and_clip(rgb, F(gain * params.white_light), F(0.0F));
  return grey(raise(saturate(rgb.second * F(gain)), static_cast<float>(kDisplayGamma)) * F(params.white_light));
}

// From a reader's values to linear light, and its level. Part of pixel_math-inl.h.

template <class F>
TONEMAP_LANE_FUNCTION Triple<F> unclipped_signal(const DecodeParams& params, const Triple<F>& values) {
  if (params.is_rgb) return values;
  const ChromaToRgb& matrix = params.matrix;
  return transform({Weights{1, 0, matrix.red_per_cr}, Weights{1, matrix.green_per_cb, matrix.green_per_cr},
                    Weights{1, matrix.blue_per_cb, 0}},
                   values);
}

template <class F>
TONEMAP_LANE_FUNCTION Triple<F> signal_of(const DecodeParams& params, const Triple<F>& values) {
  if (kHasDolby && params.is_dolby && params.dolby.has_chroma_mmr) {
    return dolby_signal_by_chroma_mmr(params.dolby, values);
  }
  if (kHasDolby && params.is_dolby) return dolby_signal(params.dolby, values, true);
  if (params.is_rgb) return saturate_each(values);
  return yuv_to_rgb(params.matrix, values);
}

// BT.2100's OOTF for a 1000-nit display, whose system gamma is 1.2.
template <class F>
TONEMAP_LANE_FUNCTION Triple<F> hlg_display_light(const DecodeParams& params, const Triple<F>& scene) {
  const F gain = raise(weigh(params.scene_luminance, scene), 0.2F);
  return {scene.first * gain, scene.second * gain, scene.third * gain};
}

template <class F>
TONEMAP_LANE_FUNCTION Triple<F> grey_counts(const DecodeParams& params, const Triple<F>& signal) {
  return grey(decompand(params.decompanding, signal.second));
}

// Turns the output of the EOTF table into display light: by the OOTF for HLG, or by Dolby Vision's matrix.
template <class F>
TONEMAP_LANE_FUNCTION Triple<F> display_light(const DecodeParams& params, const Triple<F>& light) {
  if (kHasDolby && params.is_dolby) return dolby_light(params.dolby, light);
  return params.transfer == Transfer::kHlg ? hlg_display_light(params, light) : light;
}

// Decodes component values to linear light in the input's primaries. `transfer` is the table of the input's EOTF.
template <class F>
TONEMAP_LANE_FUNCTION Triple<F> decode(const DecodeParams& params, const SensorLevels& levels,
                                       const TransferTable* transfer, const Triple<F>& values) {
  if (params.is_rgb && params.transfer == Transfer::kLinear) {
    return params.is_mosaic ? values : with_gains(params, levels.gains, values);
  }
  const Triple<F> signal = signal_of(params, values);
  if (params.transfer == Transfer::kCounts) return grey_counts(params, signal);
  return display_light(params, interpolate_each(transfer, signal));
}

// Like decode(), but for the values of read_pixel(), which for a mosaic are still raw counts.
template <class F>
TONEMAP_LANE_FUNCTION Triple<F> decode_sample(const DecodeParams& params, const SensorLevels& levels,
                                              const TransferTable* transfer, const Triple<F>& values) {
  if (!params.is_mosaic) return decode(params, levels, transfer, values);
  const auto balanced = [&](F value, int channel) TONEMAP_LANE_LAMBDA {
    return minimum(saturate(above_black(params, levels, value) * F(levels.gains[channel])), F(levels.clip));
  };
  return {balanced(values.first, 0), balanced(values.second, 1), balanced(values.third, 2)};
}

template <class F>
TONEMAP_LANE_FUNCTION F highest_level(const DecodeParams& params, const Triple<F>& light) {
  return highest_from_zero(light.first, light.second, light.third) * F(params.channel_level);
}

// The level of linear RGB. It is at least a fraction of the highest channel, because colours far outside the gamut can
// have a negative luminance.
template <class F>
TONEMAP_LANE_FUNCTION F linear_level(const DecodeParams& params, const Triple<F>& light) {
  return maximum(weigh(params.luminance, light), highest_from_zero(light.first, light.second, light.third) *
                                                     F(tuning::kLeastLuminance * params.channel_level));
}

// The same bound on the `luminance` of `light`, for a shader whose tables end at the light `top`.
template <class F>
TONEMAP_LANE_FUNCTION F bounded_luminance(F luminance, const Triple<F>& light, float top) {
  return minimum(
      maximum(luminance, highest_from_zero(light.first, light.second, light.third) * F(tuning::kLeastLuminance)),
      F(top));
}

template <class F>
TONEMAP_LANE_FUNCTION F level_of(const DecodeParams& params, const Triple<F>& light) {
  if (params.level_is_max_rgb) return highest_level(params, light);
  const bool is_linear_rgb = params.is_rgb && params.transfer == Transfer::kLinear;
  if (is_linear_rgb || params.transfer == Transfer::kCameraLog) return linear_level(params, light);
  return weigh(params.luminance, light);
}

// The level of a pixel, or kUnmeasurable if statistics must ignore it.
template <class F>
TONEMAP_LANE_FUNCTION F measurable_level(const DecodeParams& params, const Triple<F>& light) {
  const F level = level_of(params, light);
  return if_less(maximum(light.first, maximum(light.second, light.third)), F(0.0F), F(kUnmeasurable),
                 if_less(level, F(kMaxMeasurableLevel), level, F(kUnmeasurable)));
}

// Returns log2(1 + level / kBlackOffset). The level must not be negative.
template <class F>
TONEMAP_LANE_FUNCTION F stops_above_black(F level) {
  return log_2(mul_add(level, F(1 / kBlackOffset), F(1.0F)));
}

template <class F>
TONEMAP_LANE_FUNCTION F measurable_stops(const DecodeParams& params, const Triple<F>& light) {
  const F level = measurable_level(params, light);
  return if_less(level, F(0.0F), level, stops_above_black(maximum(level, F(0.0F))));
}

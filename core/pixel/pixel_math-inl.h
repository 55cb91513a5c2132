// The per-pixel maths, written once for any number of lanes.
//
// F is float, a GPU thread's run of pixels or a CPU vector. There is no include guard because each CPU instruction
// set needs its own copy. The includer opens a namespace, defines TONEMAP_LANE_FUNCTION and provides the operations
// of core/pixel/lanes.h for its F. Every branch here is the same for all lanes.

template <class F>
struct Triple {
  F first;   // red or luma
  F second;  // green or Cb
  F third;   // blue or Cr
};

template <class F>
TONEMAP_LANE_FUNCTION F weigh(const Weights& weights, const Triple<F>& rgb) {
  return mul_add(rgb.first, F(weights[0]), mul_add(rgb.second, F(weights[1]), rgb.third * F(weights[2])));
}

template <class F>
TONEMAP_LANE_FUNCTION Triple<F> transform(const std::array<Weights, 3>& matrix, const Triple<F>& rgb) {
  return {weigh(matrix[0], rgb), weigh(matrix[1], rgb), weigh(matrix[2], rgb)};
}

template <class F>
TONEMAP_LANE_FUNCTION F blend(F from, F to, F share) {
  return mul_add(to - from, share, from);
}

template <class F>
TONEMAP_LANE_FUNCTION Triple<F> scale_and_clip(const Triple<F>& rgb, F gain, F added) {
  return {saturated_mul_add(rgb.first, gain, added), saturated_mul_add(rgb.second, gain, added),
          saturated_mul_add(rgb.third, gain, added)};
}

template <class F>
TONEMAP_LANE_FUNCTION Triple<F> yuv_to_rgb(const ChromaToRgb& matrix, const Triple<F>& yuv) {
  const F green =
      saturated_mul_add(yuv.second, F(matrix.green_per_cb), mul_add(yuv.third, F(matrix.green_per_cr), yuv.first));
  return {saturated_mul_add(yuv.third, F(matrix.red_per_cr), yuv.first), green,
          saturated_mul_add(yuv.second, F(matrix.blue_per_cb), yuv.first)};
}

template <class F>
TONEMAP_LANE_FUNCTION Triple<F> unclipped_signal(const DecodeParams& params, const Triple<F>& values) {
  if (params.is_rgb) return values;
  const ChromaToRgb& matrix = params.matrix;
  return transform({Weights{1, 0, matrix.red_per_cr}, Weights{1, matrix.green_per_cb, matrix.green_per_cr},
                    Weights{1, matrix.blue_per_cb, 0}},
                   values);
}

template <class F>
TONEMAP_LANE_FUNCTION Triple<F> rgb_to_yuv(const EncodeParams& params, const Triple<F>& rgb) {
  const F luma = weigh(params.luma, rgb);
  return {luma, (rgb.third - luma) * F(params.cb_per_blue), (rgb.first - luma) * F(params.cr_per_red)};
}

template <class F>
TONEMAP_LANE_FUNCTION Triple<F> signal_of(const DecodeParams& params, const Triple<F>& values) {
  if (params.is_rgb) return {saturate(values.first), saturate(values.second), saturate(values.third)};
  return yuv_to_rgb(params.matrix, values);
}

// BT.2100's OOTF for a 1000-nit display, whose system gamma is 1.2.
template <class F>
TONEMAP_LANE_FUNCTION Triple<F> hlg_display_light(const DecodeParams& params, const Triple<F>& scene) {
  const F gain = raise(weigh(params.scene_luminance, scene), 0.2F);
  return {scene.first * gain, scene.second * gain, scene.third * gain};
}

// Component values to linear light in the input's primaries. `transfer` is the table of the input's transfer.
template <class F>
TONEMAP_LANE_FUNCTION Triple<F> decode(const DecodeParams& params, const Line* transfer, const Triple<F>& values) {
  if (params.is_rgb && params.transfer == Transfer::kLinear) return values;
  const Triple<F> signal = signal_of(params, values);
  if (params.transfer == Transfer::kCounts) return signal;
  const Triple<F> light{interpolate(transfer, signal.first), interpolate(transfer, signal.second),
                        interpolate(transfer, signal.third)};
  return params.transfer == Transfer::kHlg ? hlg_display_light(params, light) : light;
}

// Not for negative levels.
template <class F>
TONEMAP_LANE_FUNCTION F stops_above_black(F level) {
  return log_2(mul_add(level, F(1 / kBlackOffset), F(1.0F)));
}

template <class F>
TONEMAP_LANE_FUNCTION F axis_position(const Axis& axis, F level) {
  if (axis.linear) return saturate((level - F(axis.low_level)) * F(axis.position_per_level));
  return saturated_mul_add(stops_above_black(level), F(1 / kLightAxisStops), F(0.0F));
}

// The bin of `equalize`, still to be rounded down.
template <class F>
TONEMAP_LANE_FUNCTION F bin_of(const BinRange& range, F stops) {
  return minimum(maximum((stops - F(range.low_stops)) * F(range.bins_per_stop), F(0.0F)), F(range.last_bin));
}

// Local detail is kept * stops - offset: what an edge-preserving blur takes away.
template <class F>
struct Guide {
  F kept;
  F offset_stops;
};

// Multiplies the odds of the output luminance, so that black and white stay where they are.
template <class F>
TONEMAP_LANE_FUNCTION F add_local_contrast(F luminance, F detail_stops, F gain) {
  // A cubic that levels off at half a stop: texture is raised, what is left of an edge hardly at all.
  constexpr float kReachStops = tuning::kDetailReachStops;
  const F detail = minimum(maximum(detail_stops, F(-kReachStops)), F(kReachStops));
  const F limited = mul_add(detail * detail * F(-1 / (3 * kReachStops * kReachStops)), detail, detail);
  const F raised = luminance * exp_2(limited * gain);
  return raised * reciprocal(raised + (F(1.0F) - luminance));
}

// Where a frame's tables are: on the device, some are copies in shared memory.
struct Tables {
  const Line* transfer;
  const Line* curve;
  const float* detail;
  const float* bin_codes;
  Axis axis;
  BinRange bins;
  Line whitening;
};

// `luminance` is the curve's for `level`, which lies at `position`.
template <class F>
TONEMAP_LANE_FUNCTION F local_tone(const RenderParams& params, const Tables& tables, F level, F position, F luminance,
                                   const Guide<F>& guide) {
  const F detail_stops = mul_add(position * F(tables.axis.stops()), guide.kept, F(0.0F) - guide.offset_stops);
  const F raised = add_local_contrast(luminance, detail_stops, pick(tables.detail, position * F(kLastNode)));
  return minimum(raised, maximum(level * F(params.gain_limit), luminance));
}

// SDR: gives `rgb`, whose luminance is `level`, the luminance `wanted` as nearly as the output's gamut allows. The
// highest channel has a Moebius shoulder, but is never dimmed below the source's, which already fitted. Only white is
// ever added and only a common factor applied, so hue is kept.
template <class F>
TONEMAP_LANE_FUNCTION Triple<F> scale_sdr_color(const RenderParams& params, const Triple<F>& rgb, F level, F wanted) {
  constexpr float kShoulder = tuning::kSdrShoulder;
  constexpr float kLeastRoom = 1e-7F;
  const F lowest = lowest_below(rgb.first, rgb.second, rgb.third, -1e-12F);
  const F top = highest_from_zero(rgb.first, rgb.second, rgb.third) - lowest;
  const F lifted_level = level - lowest;
  const F inverse_product = reciprocal(top * lifted_level);  // one division serves for two
  const F inverse_top = inverse_product * lifted_level;
  const F wanted_gain = wanted * (inverse_product * top);

  const F room = mul_add(wanted, F(-kShoulder), F(kShoulder + kLeastRoom));
  const F excess = maximum(mul_add(wanted_gain, top, mul_add(wanted, F(-kShoulder), F(kShoulder - 1))), F(0.0F));
  const F rolled_gain = wanted_gain - (excess * excess * reciprocal(excess + room) * inverse_top);
  const F source_gain = minimum(maximum(inverse_top, F(1.0F)), F(params.exposure_gain));
  const F gain = maximum(rolled_gain, minimum(wanted_gain, source_gain));
  return scale_and_clip(rgb, gain, F(0.0F) - (lowest * gain));
}

// HDR: the colour roll-off, for a pixel at `position` whose grey would get the luminance w. Scaled to w, its highest
// channel would be m. It is dimmed by 1 / sqrt(1 - w^2 + m^2), which is 1 for a grey and never lets m pass 1. The
// luminance so lost is given back as white, the more the brighter the input.
template <class F>
TONEMAP_LANE_FUNCTION Triple<F> roll_off_color(const RenderParams& params, const Tables& tables, const Triple<F>& rgb,
                                               F position, F w) {
  const F zero(0.0F);
  const F one(1.0F);
  const F lowest = lowest_below(rgb.first, rgb.second, rgb.third, -1e-20F);
  const F red_blue_lift(-tuning::kGamutLiftRedBlue);
  const Triple<F> color{maximum(mul_add(lowest, red_blue_lift, rgb.first), zero),
                        maximum(mul_add(lowest, F(-tuning::kGamutLiftGreen), rgb.second), zero),
                        maximum(mul_add(lowest, red_blue_lift, rgb.third), zero)};
  const F level = weigh(params.luminance, color);
  const F top = highest_from_zero(color.first, color.second, color.third);
  const F level_squared = mul_add(level, level, F(1e-30F));
  const F gain = w * inverse_root(mul_add(w * w, mul_add(top, top, zero - level_squared), level_squared));

  const F shown = gain * level;
  const F lost_share = (w - shown) * reciprocal(F(1.00001F) - shown);
  const F brightness = saturated_mul_add(position, F(tables.whitening.slope), F(tables.whitening.intercept));
  const F whitening =
      mul_add(brightness * brightness, brightness * F(1 - tuning::kLeastWhitening), F(tuning::kLeastWhitening));
  const F white = saturated_mul_add(lost_share, whitening, zero);
  const auto whitened = [&](F channel, float pace) TONEMAP_LANE_LAMBDA {
    const F share = pace == 1 ? white : white * mul_add(white, F(1 - pace), F(pace));
    const F scaled = channel * gain;
    return saturated_mul_add(one - scaled, share, scaled);
  };
  return {whitened(color.first, tuning::kRedWhiteningPace), whitened(color.second, 1),
          whitened(color.third, tuning::kBlueWhiteningPace)};
}

template <class F>
TONEMAP_LANE_FUNCTION Triple<F> fit_color(const RenderParams& params, const Tables& tables, const Triple<F>& rgb,
                                          F level, F position, F luminance) {
  return params.is_hdr ? roll_off_color(params, tables, rgb, position, luminance)
                       : scale_sdr_color(params, rgb, level, luminance);
}

// Linear light from 0 to 1 as output code values.
template <class F>
TONEMAP_LANE_FUNCTION F srgb_code(F light, F root) {
  return if_less(light, F(0.0031308F), light * F(12.92F), mul_add(root, F(1.055F), F(-0.055F)));
}

template <class F>
TONEMAP_LANE_FUNCTION Triple<F> encode(const EncodeParams& params, const Triple<F>& light) {
  const Triple<F> root{raise(light.first, params.inverse_gamma), raise(light.second, params.inverse_gamma),
                       raise(light.third, params.inverse_gamma)};
  if (!params.srgb) return root;
  return {srgb_code(light.first, root.first), srgb_code(light.second, root.second), srgb_code(light.third, root.third)};
}

template <class F>
TONEMAP_LANE_FUNCTION F level_of(const DecodeParams& params, const Triple<F>& light) {
  const F level = weigh(params.luminance, light);
  if (!params.is_rgb || params.transfer != Transfer::kLinear) return level;
  // Floats far outside their gamut have a negative luminance, and yet are light.
  return maximum(level, highest_from_zero(light.first, light.second, light.third) * F(tuning::kLeastLuminance));
}

// The level, or kUnmeasurable.
template <class F>
TONEMAP_LANE_FUNCTION F measurable_level(const DecodeParams& params, const Triple<F>& light) {
  const F level = level_of(params, light);
  return if_less(maximum(light.first, maximum(light.second, light.third)), F(0.0F), F(kUnmeasurable),
                 if_less(level, F(kMaxMeasurableLevel), level, F(kUnmeasurable)));
}

template <class F>
TONEMAP_LANE_FUNCTION F measurable_stops(const DecodeParams& params, const Triple<F>& light) {
  const F level = measurable_level(params, light);
  return if_less(level, F(0.0F), level, stops_above_black(maximum(level, F(0.0F))));
}

// Method `none`, as linear light. Counts are shown as they are, which undoes the encoding to come.
template <class F>
TONEMAP_LANE_FUNCTION Triple<F> clip_light(const RenderParams& params, const Triple<F>& rgb, float gain) {
  const Triple<F> clipped = scale_and_clip(rgb, F(gain), F(0.0F));
  if (!params.counts) return clipped;
  const F grey = raise(clipped.second, static_cast<float>(kDisplayGamma));
  return {grey, grey, grey};
}

// Decoded light to output code values, by the method in force. `find_guide()` is called only for local contrast.
template <class F, class FindGuide>
TONEMAP_LANE_FUNCTION Triple<F> render(const PixelParams& params, const Tables& tables, const Triple<F>& light,
                                       const FindGuide& find_guide) {
  const RenderParams& how = params.render;
  const F level = level_of(params.decode, light);
  Triple<F> rgb = transform(how.to_output, light);
  if (how.rendering == Rendering::kCurve) {
    const F position = axis_position(tables.axis, level);
    F luminance = interpolate(tables.curve, position);
    if (how.local_contrast) luminance = local_tone(how, tables, level, position, luminance, find_guide());
    rgb = fit_color(how, tables, rgb, level, position, luminance);
  } else if (how.rendering == Rendering::kEqualize && tables.bins.bins_per_stop > 0) {
    const F code = pick(tables.bin_codes, bin_of(tables.bins, stops_above_black(level)));
    return scale_and_clip(rgb, code * F(how.exposure_gain) * reciprocal(maximum(level, F(1e-20F))), F(0.0F));
  } else {
    rgb = clip_light(how, rgb, how.exposure_gain);
  }
  return encode(params.encode, rgb);
}

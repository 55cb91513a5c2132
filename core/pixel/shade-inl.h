// The shader: from a reader's values to a writer's R'G'B'. Part of pixel_math-inl.h.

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
  return how.promotes ? raise_each(rgb, static_cast<float>(1 / kDisplayGamma)) : encode(params.encode, rgb);
}

// `find_columns()` gives the pixels' x, and is called only for grading.
template <class F, class FindGuide, class FindColumns>
TONEMAP_LANE_FUNCTION Triple<F> shade(const PixelParams& params, const Tables& tables, const Triple<F>& values,
                                      const FindGuide& find_guide, const FindColumns& find_columns) {
  if (params.render.rendering == Rendering::kSignal) return unclipped_signal(params.decode, values);
  const Triple<F> light = decode(params.decode, tables.transfer, values);
  const Triple<F> rgb = render(params, tables, light, find_guide);
  return params.render.grades ? grade(params, tables, light, rgb, find_columns()) : rgb;
}

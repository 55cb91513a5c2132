// The shader: from a reader's values to a writer's R'G'B'. Part of pixel_math-inl.h.
//
// It works on a run of pixels, one step at a time, so a branch on the steps costs one test a run. A Run has:
// - each(body), which calls `body(shading)` for all of its pixels;
// - find_guide(is_scaled) and find_sides(), which fill in those members.

template <class F>
struct Shading {
  Triple<F> signal;  // holds the reader's values on entry
  Triple<F> light;   // in the input's primaries
  F level;
  F position;
  F luminance;
  F detail_gain;
  Guide<F> guide;
  F side;           // of the SplitLine
  Triple<F> color;  // in the output's primaries; linear light until the last steps encode it
};

// NOLINTNEXTLINE(bugprone-macro-parentheses): statements
#define TONEMAP_EACH(...) run.each([&]<class F>(Shading<F>& p) TONEMAP_LANE_LAMBDA { __VA_ARGS__; })

template <class Run>
TONEMAP_LANE_FUNCTION void find_grey_level(Run& run, Steps steps, const DecodeParams& decode, const Tables& tables) {
  TONEMAP_EACH(p.level = saturate(p.signal.first));
  if (steps & step::kDecompand) TONEMAP_EACH(p.level = decompand(decode.decompanding, p.level));
  if (steps & step::kTransfer) TONEMAP_EACH(p.level = interpolate(tables.transfer, p.level) * F(decode.channel_level));
}

template <class Run>
TONEMAP_LANE_FUNCTION void find_light(Run& run, Steps steps, const DecodeParams& decode, const Tables& tables) {
  if (steps & step::kFromYuv) TONEMAP_EACH(p.signal = yuv_to_rgb(decode.matrix, p.signal));
  if (steps & step::kFromRgb) TONEMAP_EACH(p.signal = saturate_each(p.signal));
  if (steps & step::kChromaMmr) {
    TONEMAP_EACH(p.signal = dolby_signal_by_chroma_mmr(decode.dolby, p.signal));
  } else if (steps & step::kMmr) {
    TONEMAP_EACH(p.signal = dolby_signal(decode.dolby, p.signal, true));
  } else if (steps & step::kFromDolby) {
    TONEMAP_EACH(p.signal = dolby_signal(decode.dolby, p.signal, false));
  }
  if (steps & step::kTransfer) {
    TONEMAP_EACH(p.light = interpolate_each(tables.transfer, p.signal));
  } else if (steps & step::kCounts) {
    TONEMAP_EACH(p.light = grey_counts(decode, p.signal));
  } else if (steps & step::kGains) {
    TONEMAP_EACH(p.light = with_gains(decode, tables.levels.gains, p.signal));
  } else {
    TONEMAP_EACH(p.light = p.signal);
  }
  if (steps & step::kFromHlg) TONEMAP_EACH(p.light = hlg_display_light(decode, p.light));
  if (steps & step::kFromDolby) TONEMAP_EACH(p.light = dolby_light(decode.dolby, p.light));

  if (steps & step::kHighlights) {
    TONEMAP_EACH(p.level = highest_level(decode, p.light));
  } else if (steps & (step::kLinear | step::kCameraGamut)) {
    TONEMAP_EACH(p.level = linear_level(decode, p.light));
  } else {
    TONEMAP_EACH(p.level = weigh(decode.luminance, p.light));
  }
}

template <class Run>
TONEMAP_LANE_FUNCTION void find_luminance(Run& run, Steps steps, const RenderParams& render, const Tables& tables) {
  if (steps & step::kCounts) {
    TONEMAP_EACH(p.position = p.level);
    if (steps & step::kGaps) TONEMAP_EACH(p.position = close_gaps(tables.axis, p.position));
    TONEMAP_EACH(p.position = share_of_range(tables.axis, p.position));
    if (steps & step::kStops) TONEMAP_EACH(p.position = light_position(p.position * F(tables.axis.top_light)));
  } else {
    TONEMAP_EACH(p.position = light_position(p.level));
  }
  if (!(steps & step::kLocal)) {
    TONEMAP_EACH(p.luminance = interpolate(tables.curve, p.position));
    return;
  }
  TONEMAP_EACH(const auto found = curve_and_detail(tables.curve, tables.detail, p.position); p.luminance = found[0];
               p.detail_gain = found[1]);
  run.find_guide((steps & step::kScaledGuide) != 0);
  TONEMAP_EACH(p.luminance = local_tone(render, tables, p.level, p.position, p.luminance, p.detail_gain, p.guide));
}

template <class Run>
TONEMAP_LANE_FUNCTION void find_color(Run& run, Steps steps, const PixelParams& params, const Tables& tables) {
  const RenderParams& render = params.render;
  if (steps & step::kScaleLight) {
    TONEMAP_EACH(p.color = scale_and_clip(p.light, sdr_light_gain(params, p.light, p.level, p.luminance), F(0.0F)));
    return;
  }
  TONEMAP_EACH(p.color = transform(render.to_output, p.light));
  if (steps & step::kDehaze) TONEMAP_EACH(remove_veil(tables.veil_level, p.color, p.level));
  if (steps & step::kRollOff) {
    TONEMAP_EACH(p.color = enrich_within_gamut(tables.look, p.color));
    TONEMAP_EACH(p.level = roll_off(render.luminance, tables.look, p.color, p.luminance));
    TONEMAP_EACH(p.color =
                     whiten(tables.look, p.color, whitening_at(tables.whitening, p.position), p.luminance, p.level));
  } else if (steps & step::kSdrColor) {
    TONEMAP_EACH(p.color = scale_sdr_color(render, p.color, p.level, p.luminance));
  } else if (steps & step::kEqualize) {
    TONEMAP_EACH(p.color = equalize_color(render, tables, p.color, p.level));
  } else if (steps & step::kClip) {
    TONEMAP_EACH(p.color = clip_light(render, p.color, render.exposure_gain));
  } else if (steps & step::kHighlights) {
    TONEMAP_EACH(p.color = scale_hdr_color(p.color, p.level, p.luminance));
  }
}

template <class Run>
TONEMAP_LANE_FUNCTION void find_codes(Run& run, Steps steps, const PixelParams& params) {
  if (steps & step::kToGamma) {
    TONEMAP_EACH(p.color = raise_each(p.color, params.render.inverse_gamma));
  } else if (steps & step::kToSrgb) {
    TONEMAP_EACH(p.color = encode_srgb(params.encode, p.color));
  } else if (steps & step::kToPq) {
    TONEMAP_EACH(p.color = encode_pq(params.encode, p.color));
  } else if (steps & step::kToHlg) {
    TONEMAP_EACH(p.color = encode_hlg(params.encode, p.color));
  }
}

template <class Run>
TONEMAP_LANE_FUNCTION void map_tones(Run& run, Steps steps, const PixelParams& params, const Tables& tables) {
  const RenderParams& render = params.render;
  if (steps & step::kGrey) {
    find_grey_level(run, steps, params.decode, tables);
  } else {
    find_light(run, steps, params.decode, tables);
  }
  if (steps & step::kCurve) find_luminance(run, steps, render, tables);
  if (steps & step::kGrey) {
    TONEMAP_EACH(p.color = grey(raise(p.luminance, render.inverse_gamma)));
  } else if (steps & step::kScaleCodes) {
    TONEMAP_EACH(p.luminance = sdr_light_gain(params, p.light, p.level, p.luminance));
    TONEMAP_EACH(p.color = scale_and_clip(p.signal, raise(p.luminance, render.inverse_gamma), F(0.0F)));
  } else {
    find_color(run, steps, params, tables);
    find_codes(run, steps, params);
  }
  if (steps & step::kPalette) TONEMAP_EACH(p.color = look_up_grey(params.palette, p.color.first));
  if (steps & step::kCube) TONEMAP_EACH(p.color = look_up_3d(params.lut, p.color));
  if (!(steps & step::kGrade)) return;
  run.find_sides(render.split_line);
  TONEMAP_EACH(p.color = grade(params, tables, p.light, p.color, p.side));
}

template <class Run>
TONEMAP_LANE_FUNCTION void shade(Run& run, Steps steps, const PixelParams& params, const Tables& tables) {
  if (steps & step::kUnchanged) {
    TONEMAP_EACH(p.color = unclipped_signal(params.decode, p.signal));
    if (steps & step::kClip) TONEMAP_EACH(p.color = saturate_each(p.color));
  } else {
    map_tones(run, steps, params, tables);
  }
  if (steps & step::kBackToLight) {
    TONEMAP_EACH(p.color = shown_light(params.scaled_encode, tables.output_transfer, p.color));
  }
}

#undef TONEMAP_EACH

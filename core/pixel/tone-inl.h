// From a level to an output luminance: the curve, and local contrast. Part of pixel_math-inl.h.

template <class F>
TONEMAP_LANE_FUNCTION F close_gaps(const Axis& axis, F level) {
  F closed = level;
  for (const Gap& gap : axis.gaps) {
    closed = mul_add(saturated_mul_add(level, F(gap.inverse_length), F(-gap.start_level * gap.inverse_length)),
                     F(-gap.removed_level), closed);
  }
  return closed;
}

template <class F>
TONEMAP_LANE_FUNCTION F share_of_range(const Axis& axis, F closed_level) {
  return saturate((closed_level - F(axis.low_level)) * F(axis.position_per_level));
}

template <class F>
TONEMAP_LANE_FUNCTION F light_position(F level) {
  return saturated_mul_add(stops_above_black(level), F(1 / kLightAxisStops), F(0.0F));
}

template <class F>
TONEMAP_LANE_FUNCTION F axis_position(const Axis& axis, F level) {
  if (axis.kind == AxisKind::kLight) return light_position(level);
  const F share = share_of_range(axis, axis.has_gaps() ? close_gaps(axis, level) : level);
  return axis.is_linear() ? share : light_position(share * F(axis.top_light));
}

// The bin of `equalize`, still to be rounded down.
template <class F>
TONEMAP_LANE_FUNCTION F bin_of(const BinRange& range, F stops) {
  return minimum(maximum((stops - F(range.low_stops)) * F(range.bins_per_stop), F(0.0F)), F(range.last_bin));
}

// The guided filter's linear model at a pixel. Local detail is kept * stops - offset_stops.
template <class F>
struct Guide {
  F kept;
  F offset_stops;
};

// Adds local detail by scaling the odds, luminance / (1 - luminance), so that black and white do not move.
template <class F>
TONEMAP_LANE_FUNCTION F add_local_contrast(F luminance, F detail_stops, F gain) {
  // A smoothstep limits detail to half a stop, so texture is amplified but the remains of an edge are not.
  constexpr float kReachStops = tuning::kDetailReachStops;
  constexpr float kMostStops = 2 * kReachStops / 3;
  const F share = saturated_mul_add(detail_stops, F(1 / (2 * kReachStops)), F(0.5F));
  const F limited = mul_add(share * share, mul_add(share, F(-4 * kMostStops), F(6 * kMostStops)), F(-kMostStops));
  const F raised = luminance * exp_2(limited * gain);
  return raised * reciprocal(raised + (F(1.0F) - luminance));
}

// Pointers to a frame's tables. On the GPU, some point to copies in shared memory.
struct Tables {
  const TransferTable* transfer;
  const Line* output_transfer;
  const Line* curve;
  const DetailNode* detail;
  const float* bin_codes;
  Axis axis;
  BinRange bins;
  Line whitening;
  ColorLook look;
  float veil_level;
  SensorLevels levels;
};

// Adds local contrast to `luminance`. That and `detail_gain` were looked up at `position`, the axis position of
// `level`.
template <class F>
TONEMAP_LANE_FUNCTION F local_tone(const RenderParams& params, const Tables& tables, F level, F position, F luminance,
                                   F detail_gain, const Guide<F>& guide) {
  const F detail_stops = mul_add(position * F(tables.axis.stops()), guide.kept, F(0.0F) - guide.offset_stops);
  const F raised = add_local_contrast(luminance, detail_stops, detail_gain);
  return minimum(raised, maximum(level * F(params.gain_limit), luminance));
}

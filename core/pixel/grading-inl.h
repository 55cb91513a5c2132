// What may follow the tone curve: palettes, colour tables and the diagnostic views. Part of pixel_math-inl.h.

template <class F>
struct TableCell {
  F index;
  F fraction;
};

template <class F>
TONEMAP_LANE_FUNCTION TableCell<F> table_cell(const ColorTableView& table, int channel, F value) {
  const auto last = static_cast<float>(table.size - 1);
  const F place =
      minimum(maximum((value - F(table.domain_low[channel])) * F(table.index_per_value[channel]), F(0.0F)), F(last));
  const F index = minimum(round_down(place), F(last - 1));
  return {index, place - index};
}

template <class F>
TONEMAP_LANE_FUNCTION F look_up_1d(const ColorTableView& table, int channel, F value) {
  const TableCell<F> cell = table_cell(table, channel, value);
  const F first = cell.index * F(kEntryFloats);
  const float* entries = table.entries + channel;
  return blend(pick(entries, first), pick(entries + kEntryFloats, first), cell.fraction);
}

template <class F>
TONEMAP_LANE_FUNCTION Triple<F> entry_at(const ColorTableView& table, F index) {
  const std::array<F, 3> rgb = pick_three(table.entries, index);
  return {rgb[0], rgb[1], rgb[2]};
}

// Returns rgb + (to - from) * share.
template <class F>
TONEMAP_LANE_FUNCTION Triple<F> moved(const Triple<F>& rgb, const Triple<F>& from, const Triple<F>& to, F share) {
  return {mul_add(to.first - from.first, share, rgb.first), mul_add(to.second - from.second, share, rgb.second),
          mul_add(to.third - from.third, share, rgb.third)};
}

// Looks a grey up in a palette, whose three channels share one domain.
template <class F>
TONEMAP_LANE_FUNCTION Triple<F> look_up_grey(const ColorTableView& table, F value) {
  const TableCell<F> cell = table_cell(table, 0, value);
  const Triple<F> low = entry_at(table, cell.index);
  return moved(low, low, entry_at(table, cell.index + F(1.0F)), cell.fraction);
}

// Tetrahedral interpolation in a 3D table. It walks from a cell's origin to the opposite corner along the axes, largest
// fraction first.
template <class F>
TONEMAP_LANE_FUNCTION Triple<F> look_up_3d(const ColorTableView& table, const Triple<F>& rgb) {
  const TableCell<F> r = table_cell(table, 0, rgb.first);
  const TableCell<F> g = table_cell(table, 1, rgb.second);
  const TableCell<F> b = table_cell(table, 2, rgb.third);
  const F red_step(1.0F);
  const F green_step(static_cast<float>(table.size));
  const F blue_step = green_step * green_step;
  const F high = maximum(r.fraction, g.fraction);
  const F low = minimum(r.fraction, g.fraction);
  const F first_step = if_less(high, b.fraction, blue_step, if_less(r.fraction, g.fraction, green_step, red_step));
  const F last_step = if_less(b.fraction, low, blue_step, if_less(r.fraction, g.fraction, red_step, green_step));
  const F origin = mul_add(b.index, blue_step, mul_add(g.index, green_step, r.index));
  const F opposite = origin + (red_step + green_step + blue_step);
  const std::array corners{entry_at(table, origin), entry_at(table, origin + first_step),
                           entry_at(table, opposite - last_step), entry_at(table, opposite)};
  Triple<F> result = moved(corners[0], corners[0], corners[1], maximum(high, b.fraction));
  result = moved(result, corners[1], corners[2], maximum(low, minimum(high, b.fraction)));
  return saturate_each(moved(result, corners[2], corners[3], minimum(low, b.fraction)));
}

// Applies a 1D table to each channel. The result is not clamped.
template <class F>
TONEMAP_LANE_FUNCTION Triple<F> shape(const ColorTableView& table, const Triple<F>& rgb) {
  if (table.entries == nullptr) return rgb;
  return {look_up_1d(table, 0, rgb.first), look_up_1d(table, 1, rgb.second), look_up_1d(table, 2, rgb.third)};
}

template <class F>
TONEMAP_LANE_FUNCTION Triple<F> look_up(const ColorTableView& table, const Triple<F>& rgb) {
  if (table.entries == nullptr) return rgb;
  return table.cubic ? look_up_3d(table, rgb) : saturate_each(shape(table, rgb));
}

// The position in the false-colour palette. It spans ten stops below white to six above, or the whole of a linear axis.
template <class F>
TONEMAP_LANE_FUNCTION F false_color_position(const Axis& axis, F level) {
  if (axis.is_linear()) return axis_position(axis, level);
  return saturated_mul_add(log_2(maximum(level, F(1e-6F))), F(1.0F / 16), F(10.0F / 16));
}

// Applies palettes, colour tables and views to the code values `rgb`. `light` is the same pixels' input light, and
// `side` their value of the SplitLine.
template <class F>
TONEMAP_LANE_FUNCTION Triple<F> grade(const PixelParams& params, const Tables& tables, const Triple<F>& light,
                                      Triple<F> rgb, F side) {
  if (params.render.rendering == Rendering::kFalseColor) {
    rgb = grey(false_color_position(tables.axis, level_of(params.decode, light)));
  }
  rgb = shape(params.palette, rgb);
  const auto wrap_in_hdr = [&]() TONEMAP_LANE_LAMBDA {
    const Triple<F> shown = raise_each(rgb, static_cast<float>(kDisplayGamma));
    rgb = encode_hdr(params.encode, clipped_transform(params.render.sdr_to_hdr_primaries, Weights{}, shown));
  };
  if (params.render.wraps_sdr_in_hdr && !params.render.lut_gives_sdr) wrap_in_hdr();
  rgb = look_up(params.lut, shape(params.shaper, rgb));
  if (params.render.wraps_sdr_in_hdr && params.render.lut_gives_sdr) wrap_in_hdr();
  if (params.render.splits) {
    const Triple<F> plain =
        encode(params.encode, clip_light(params.render, transform(params.render.to_plain, light), 1));
    const F zero(0.0F);
    rgb = {if_less(side, zero, plain.first, rgb.first), if_less(side, zero, plain.second, rgb.second),
           if_less(side, zero, plain.third, rgb.third)};
  }
  return params.encode.monochrome ? grey(weigh(params.encode.luma, rgb)) : rgb;
}

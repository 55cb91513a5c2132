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
  const float* entries = table.entries + (std::ptrdiff_t{channel} * table.size);
  return blend(pick(entries, cell.index), pick(entries + 1, cell.index), cell.fraction);
}

// The corners of a tetrahedron, as indices, and how far along each of its three edges a colour lies.
template <class F>
struct Tetrahedron {
  F origin, second, third, opposite;
  F largest, middle, smallest;

  TONEMAP_LANE_FUNCTION F value(const float* entries) const {
    const F at_origin = pick(entries, origin);
    const F at_second = pick(entries, second);
    const F at_third = pick(entries, third);
    const F first_edge = mul_add(at_second - at_origin, largest, at_origin);
    return saturated_mul_add(pick(entries, opposite) - at_third, smallest,
                             mul_add(at_third - at_second, middle, first_edge));
  }
};

// Walks from a cell's origin to its opposite corner along the axes, in order of falling fraction.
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
  const F opposite = origin + red_step + green_step + blue_step;
  const Tetrahedron<F> cell{origin,
                            origin + first_step,
                            opposite - last_step,
                            opposite,
                            maximum(high, b.fraction),
                            maximum(low, minimum(high, b.fraction)),
                            minimum(low, b.fraction)};
  const std::ptrdiff_t count = std::ptrdiff_t{table.size} * table.size * table.size;
  return {cell.value(table.entries), cell.value(table.entries + count), cell.value(table.entries + (2 * count))};
}

// Not limited to 0 to 1.
template <class F>
TONEMAP_LANE_FUNCTION Triple<F> shape(const ColorTableView& table, const Triple<F>& rgb) {
  if (table.entries == nullptr) return rgb;
  return {look_up_1d(table, 0, rgb.first), look_up_1d(table, 1, rgb.second), look_up_1d(table, 2, rgb.third)};
}

template <class F>
TONEMAP_LANE_FUNCTION Triple<F> look_up(const ColorTableView& table, const Triple<F>& rgb) {
  if (table.entries == nullptr) return rgb;
  return table.cubic ? look_up_3d(table, rgb) : scale_and_clip(shape(table, rgb), F(1.0F), F(0.0F));
}

// Sixteen stops, from ten below white to six above; or the whole of a linear axis.
template <class F>
TONEMAP_LANE_FUNCTION F false_color_position(const Axis& axis, F level) {
  if (axis.is_linear()) return axis_position(axis, level);
  return saturated_mul_add(log_2(maximum(level, F(1e-6F))), F(1.0F / 16), F(10.0F / 16));
}

// Finishes the code values `rgb` that render() made of `light`, for the pixels in columns `x`.
template <class F>
TONEMAP_LANE_FUNCTION Triple<F> grade(const PixelParams& params, const Tables& tables, const Triple<F>& light,
                                      Triple<F> rgb, F x) {
  if (params.render.rendering == Rendering::kFalseColor) {
    const F position = false_color_position(tables.axis, level_of(params.decode, light));
    rgb = {position, position, position};
  }
  rgb = shape(params.palette, rgb);
  if (params.render.promotes) {
    const Triple<F> shown = raise_each(rgb, static_cast<float>(kDisplayGamma));
    rgb = encode_hdr(params.encode, clipped_transform(params.render.promotion, Weights{}, shown));
  }
  rgb = look_up(params.lut, shape(params.shaper, rgb));
  if (params.render.split_x > 0) {
    const Triple<F> plain =
        encode(params.encode, clip_light(params.render, transform(params.render.to_plain, light), 1));
    const F split(params.render.split_x);
    rgb = {if_less(x, split, plain.first, rgb.first), if_less(x, split, plain.second, rgb.second),
           if_less(x, split, plain.third, rgb.third)};
  }
  if (!params.encode.monochrome) return rgb;
  const F luma = weigh(params.encode.luma, rgb);
  return {luma, luma, luma};
}

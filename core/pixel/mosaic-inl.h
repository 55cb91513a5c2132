// From a sensor's counts to balanced linear RGB. Part of pixel_math-inl.h.

template <class F>
TONEMAP_LANE_FUNCTION F decompand(const Decompanding& curve, F value) {
  if (curve.knees == 0) return value;
  F linear(curve.first_level);
  TONEMAP_NO_UNROLL
  for (int knee = 0; knee < curve.knees; ++knee) {
    linear = mul_add(maximum(value - F(curve.starts[knee]), F(0.0F)), F(curve.slope_changes[knee]), linear);
  }
  return linear;
}

// Normalises a sample, so that 0 is the black level and 1 is the top of the sensor's range.
template <class F>
TONEMAP_LANE_FUNCTION F above_black(const DecodeParams& params, const SensorLevels& levels, F value) {
  return (decompand(params.decompanding, value) - F(levels.black)) * F(levels.scale);
}

// The square root of a balanced sample. Demosaicing in this domain keeps overshoot at a bright edge from blackening the
// dark side. All channels clip where the least amplified one does, so clipped highlights stay neutral.
template <class F>
TONEMAP_LANE_FUNCTION F mosaic_root(const SensorLevels& levels, F decompanded, F gain) {
  const float share = 1 / (levels.clip + levels.root_offset);
  const F slope = gain * F(levels.scale * share);
  return square_root(
      saturated_mul_add(decompanded, slope, mul_add(slope, F(-levels.black), F(levels.root_offset * share))));
}

// Sums of the roots around a pixel: the two next to it and the two beyond, along its row and along its column.
template <class F>
struct MosaicSums {
  F own;
  F row_near, row_far;
  F column_near, column_far;
  F diagonal;
};

// Malvar, He and Cutler, "High-quality linear interpolation for demosaicing of Bayer-patterned color images", 2004.
// `is_green` is 0 or 1.
template <class F>
TONEMAP_LANE_FUNCTION Triple<F> demosaic(const SensorLevels& levels, const MosaicSums<F>& sums, F is_green,
                                         bool in_red_row) {
  const F far = sums.row_far + sums.column_far;
  const F green = mul_add(sums.row_near + sums.column_near, F(0.25F), mul_add(far, F(-0.125F), sums.own * F(0.5F)));
  const F opposite = mul_add(sums.diagonal, F(0.25F), mul_add(far, F(-0.1875F), sums.own * F(0.75F)));
  const F common = mul_add(far, F(0.0625F), mul_add(sums.diagonal, F(-0.125F), sums.own * F(0.625F)));
  const F of_row = mul_add(sums.row_near, F(0.5F), mul_add(sums.row_far, F(-0.1875F), common));
  const F of_column = mul_add(sums.column_near, F(0.5F), mul_add(sums.column_far, F(-0.1875F), common));
  const auto light = [&](F at_color, F at_green) TONEMAP_LANE_LAMBDA {
    const F root = if_less(is_green, F(0.5F), at_color, at_green);
    return saturated_mul_add(saturate(root), root * F(levels.clip + levels.root_offset), F(-levels.root_offset));
  };
  const F row_color = light(sums.own, of_row);
  const F other_color = light(opposite, of_column);
  return {in_red_row ? row_color : other_color, light(green, sums.own), in_red_row ? other_color : row_color};
}

// Applies white balance to linear RGB. Integer formats are clipped at white, and floats are not.
template <class F>
TONEMAP_LANE_FUNCTION Triple<F> with_gains(const DecodeParams& params, const Weights& gains, const Triple<F>& rgb) {
  const F top(params.top_light);
  return {minimum(rgb.first * F(gains[0]), top), minimum(rgb.second * F(gains[1]), top),
          minimum(rgb.third * F(gains[2]), top)};
}

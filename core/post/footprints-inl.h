// Where the samples of the output come from, for any number of lanes. It follows core/settings/lens-inl.h.

template <class F>
TONEMAP_LANE_FUNCTION F inset(F place, int begin, int end) {
  return minimum(place - F(static_cast<float>(begin)), F(static_cast<float>(end)) - place);
}

template <class F>
TONEMAP_LANE_FUNCTION F inverse_length(F first, F second) {
  return inverse_root(mul_add(first, first, mul_add(second, second, F(1e-12F))));
}

// `right` and `below` are how far the source moves from one sample to its two neighbours.
template <class F>
TONEMAP_LANE_FUNCTION F kernel_width(F right, F below) {
  constexpr float kSlope = (kFullyWidenedRatio - 1) / (kFullyWidenedRatio - kLeastWidenedRatio);
  const F ratio = square_root(mul_add(right, right, below * below));
  return maximum(
      minimum(minimum(ratio, mul_add(ratio, F(kSlope), F(1 - (kSlope * kLeastWidenedRatio)))), F(kMostKernelWidth)),
      F(1.0F));
}

// The footprints of a block of 2 by 2 samples, row by row. Their distances tell how much the picture shrinks there.
template <bool kIsFisheye, class F>
TONEMAP_LANE_FUNCTION std::array<FootprintOf<F>, 4> footprints_of(const WarpPlan& plan, const WarpGroup& group, F left,
                                                                  F top) {
  const F first_x = mul_add(left, F(group.across.step), F(group.across.first));
  const F first_y = mul_add(top, F(group.down.step), F(group.down.first));
  const std::array<F, 2> output_x{first_x, first_x + F(group.across.step)};
  const std::array<F, 2> output_y{first_y, first_y + F(group.down.step)};
  const Projection<F> own = project<kIsFisheye>(plan.lens, output_x[0], output_y[0]);
  const Projection<F> right = project<kIsFisheye>(plan.lens, output_x[1], output_y[0]);
  const Projection<F> below = project<kIsFisheye>(plan.lens, output_x[0], output_y[1]);
  const F per_step_x(group.across.inverse_step);
  const F per_step_y(group.down.inverse_step);
  const F width_x = kernel_width((right.x - own.x) * per_step_x, (below.x - own.x) * per_step_x);
  const F width_y = kernel_width((right.y - own.y) * per_step_y, (below.y - own.y) * per_step_y);
  // The edge of the picture is softened over one pixel of the output.
  const F outputs_per_x = inverse_length((right.x - own.x) * per_step_x, (below.x - own.x) * per_step_y);
  const F outputs_per_y = inverse_length((right.y - own.y) * per_step_x, (below.y - own.y) * per_step_y);
  const auto footprint = [&](const Projection<F>& at, int column, int row) TONEMAP_LANE_LAMBDA {
    const F outputs_inside = minimum(inset(at.x, plan.picture.x, plan.picture.right()) * outputs_per_x,
                                     inset(at.y, plan.picture.y, plan.picture.bottom()) * outputs_per_y);
    const F placed = minimum(inset(output_x[column], plan.placed_begin.x, plan.placed_end.x),
                             inset(output_y[row], plan.placed_begin.y, plan.placed_end.y));
    return FootprintOf<F>{(at.x - F(group.across.first)) * per_step_x, (at.y - F(group.down.first)) * per_step_y,
                          width_x, width_y,
                          if_less(F(0.0F), placed * at.seen, saturate(outputs_inside + F(0.5F)), F(0.0F))};
  };
  return {footprint(own, 0, 0), footprint(right, 1, 0), footprint(below, 0, 1),
          footprint(project<kIsFisheye>(plan.lens, output_x[1], output_y[1]), 1, 1)};
}

// Positive if a footprint is plain: it is whole, is not widened, and has all its taps in the picture.
template <class F>
TONEMAP_LANE_FUNCTION F plainness(const WarpGroup& group, const FootprintOf<F>& at) {
  const int margin = group.is_cubic ? 1 : 0;
  const F room = minimum(inset(at.x, group.across.samples.begin + margin, group.across.samples.end - 1 - margin),
                         inset(at.y, group.down.samples.begin + margin, group.down.samples.end - 1 - margin));
  return if_less(at.coverage, maximum(at.width_x, at.width_y), F(0.0F), room);
}

// catmull_rom() of the four taps around a place that lies `share` of the way from the second to the third, times
// `scale`.
template <class F>
TONEMAP_LANE_FUNCTION std::array<F, 4> cubic_weights(F share, float scale) {
  const F rest = F(1.0F) - share;
  const F outer = F(-0.5F * scale) * share * rest;
  const F first = outer * rest;
  const F last = outer * share;
  const F third = mul_add(F(scale), share, mul_add(F(-2.0F), last, first));
  return {first, F(scale) - outer - third, third, last};
}

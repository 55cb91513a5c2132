// The maths of a lens, for any number of lanes. Like core/pixel/pixel_math-inl.h, it is included once for each F.

// The polynomial with these coefficients, from the constant up.
template <class F, class Real, class... Rest>
TONEMAP_LANE_FUNCTION F series(F x, Real constant, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return F(constant);
  } else {
    return mul_add(series(x, rest...), x, F(constant));
  }
}

template <class F, class Real>
TONEMAP_LANE_FUNCTION F row_times(const std::array<Real, 3>& row, F x, F y) {
  return mul_add(F(row[0]), x, mul_add(F(row[1]), y, F(row[2])));
}

template <class F, class Real>
TONEMAP_LANE_FUNCTION Projection<F> bend_radial(const LensMap<Real>& lens, F across, F down, F ahead) {
  const auto& [k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4] = lens.coefficients;
  const F inverse_depth = reciprocal(maximum(ahead, F(1e-9F)));
  const F x = across * inverse_depth;
  const F y = down * inverse_depth;
  const F own = mul_add(x, x, y * y);
  const F square = minimum(own, F(lens.reach));
  const F gain = mul_add(series(square, 1.0F, k1, k2, k3), reciprocal(series(square, 1.0F, k4, k5, k6)),
                         mul_add(F(2 * p1), y, F(2 * p2) * x));
  return {mul_add(x, gain, square * series(square, p2 + s1, s2)),
          mul_add(y, gain, square * series(square, p1 + s3, s4)),
          if_less(maximum(own - F(lens.reach), -ahead), F(0.0F), F(1.0F), F(0.0F))};
}

// atan2() for a positive radius, within 1e-7 (Abramowitz and Stegun, 4.4.49).
template <class F>
TONEMAP_LANE_FUNCTION F angle_from_axis(F radius, F ahead) {
  constexpr float kHalfTurn = std::numbers::pi_v<float>;
  const F depth = maximum(ahead, -ahead);
  const F tangent = minimum(radius, depth) * reciprocal(maximum(radius, depth));
  const F least = tangent * series(tangent * tangent, 1.0F, -0.3333314528F, 0.1999355085F, -0.1420889944F,
                                   0.1065626393F, -0.0752896400F, 0.0429096138F, -0.0161657367F, 0.0028662257F);
  const F acute = if_less(depth, radius, F(kHalfTurn / 2) - least, least);
  return if_less(ahead, F(0.0F), F(kHalfTurn) - acute, acute);
}

template <class F, class Real>
TONEMAP_LANE_FUNCTION Projection<F> bend_fisheye(const LensMap<Real>& lens, F across, F down, F ahead) {
  const F square = mul_add(across, across, mul_add(down, down, F(1e-18F)));
  const F inverse_radius = inverse_root(square);
  const F angle = angle_from_axis(square * inverse_radius, ahead);
  const auto& k = lens.coefficients;
  const F gain = angle * series(angle * angle, 1.0F, k[0], k[1], k[2], k[3]) * inverse_radius;
  return {across * gain, down * gain, if_less(angle, F(lens.reach), F(1.0F), F(0.0F))};
}

template <bool kIsFisheye, class F, class Real>
TONEMAP_LANE_FUNCTION Projection<F> project(const LensMap<Real>& lens, F x, F y) {
  const F across = row_times(lens.to_ray[0], x, y);
  const F down = row_times(lens.to_ray[1], x, y);
  const F ahead = row_times(lens.to_ray[2], x, y);
  if constexpr (kIsFisheye) {
    const Projection<F> bent = bend_fisheye(lens, across, down, ahead);
    return {mul_add(F(lens.to_frame[0][0]), bent.x, F(lens.to_frame[0][2])),
            mul_add(F(lens.to_frame[1][1]), bent.y, F(lens.to_frame[1][2])), bent.seen};
  } else {
    const Projection<F> bent = bend_radial(lens, across, down, ahead);
    const F scale = reciprocal(row_times(lens.to_frame[2], bent.x, bent.y));
    return {row_times(lens.to_frame[0], bent.x, bent.y) * scale, row_times(lens.to_frame[1], bent.x, bent.y) * scale,
            bent.seen};
  }
}

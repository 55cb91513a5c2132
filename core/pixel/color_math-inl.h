// Colours as triples, and the matrices between them. Part of pixel_math-inl.h.

template <class F>
struct Triple {
  F first;   // red or luma
  F second;  // green or Cb
  F third;   // blue or Cr
};

// The guards against division by zero that suit a type's precision. These are for 32-bit floats.
template <class F>
struct Precision {
  static constexpr bool kIsCoarse = false;
  static constexpr float kLeastSquare = 1e-30F;
  static constexpr float kAboveOne = 1.00001F;
};

// A type that has one instruction for any of these three overloads it.
template <class F>
TONEMAP_LANE_FUNCTION F saturated_product(F a, F b) {
  return saturated_mul_add(a, b, F(0.0F));
}

template <class F>
TONEMAP_LANE_FUNCTION F saturated_difference(F a, F b) {
  return saturate(a - b);
}

template <class F>
TONEMAP_LANE_FUNCTION F positive_mul_add(F a, F b, F c) {
  return maximum(mul_add(a, b, c), F(0.0F));
}

template <class F>
TONEMAP_LANE_FUNCTION Triple<F> grey(F value) {
  return {value, value, value};
}

template <class F>
TONEMAP_LANE_FUNCTION Triple<F> saturate_each(const Triple<F>& rgb) {
  return {saturate(rgb.first), saturate(rgb.second), saturate(rgb.third)};
}

template <class F>
TONEMAP_LANE_FUNCTION Triple<F> interpolate_each(const TransferTable* table, const Triple<F>& rgb) {
  return {interpolate(table, rgb.first), interpolate(table, rgb.second), interpolate(table, rgb.third)};
}

template <class F>
TONEMAP_LANE_FUNCTION F weigh(const Weights& weights, const Triple<F>& rgb) {
  return mul_add(rgb.first, F(weights[0]), mul_add(rgb.second, F(weights[1]), rgb.third * F(weights[2])));
}

template <class F, class Row = Weights>
TONEMAP_LANE_FUNCTION Triple<F> transform(const std::array<Row, 3>& matrix, const Triple<F>& rgb) {
  return {weigh(matrix[0], rgb), weigh(matrix[1], rgb), weigh(matrix[2], rgb)};
}

template <class F>
TONEMAP_LANE_FUNCTION Triple<F> clipped_transform(const std::array<Weights, 3>& matrix, const Weights& offset,
                                                  const Triple<F>& rgb) {
  const auto row = [&](int index) TONEMAP_LANE_LAMBDA {
    const Weights& weights = matrix[index];
    const F rest = mul_add(rgb.second, F(weights[1]), mul_add(rgb.third, F(weights[2]), F(offset[index])));
    return saturated_mul_add(rgb.first, F(weights[0]), rest);
  };
  return {row(0), row(1), row(2)};
}

// Evaluates a polynomial by Horner's rule. The coefficients start with the constant term.
template <class F, class... Rest>
TONEMAP_LANE_FUNCTION F polynomial(F x, float constant, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return F(constant);
  } else {
    return mul_add(polynomial(x, rest...), x, F(constant));
  }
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
TONEMAP_LANE_FUNCTION Triple<F> rgb_to_yuv(const EncodeParams& params, const Triple<F>& rgb) {
  const F luma = weigh(params.luma, rgb);
  return {luma, (rgb.third - luma) * F(params.cb_per_blue), (rgb.first - luma) * F(params.cr_per_red)};
}

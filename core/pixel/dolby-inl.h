// From the samples of Dolby Vision to PQ signals, and from their light to BT.2020. Part of pixel_math-inl.h.

// Multivariate multiple regression (MMR). `coefficient(term, order)` gives those of each pixel's piece.
template <class F, class Coefficient>
TONEMAP_LANE_FUNCTION F sum_mmr_terms(const Triple<F>& samples, Coefficient coefficient) {
  const auto term = [&](int index, F product, F total) TONEMAP_LANE_LAMBDA {
    const F upper = mul_add(coefficient(index, 2), product, coefficient(index, 1));
    return mul_add(mul_add(upper, product, coefficient(index, 0)), product, total);
  };
  const auto [y, u, v] = samples;
  const F singles = term(1, y, term(2, u, term(4, v, coefficient(0, 0))));
  return term(3, y * u, term(5, y * v, term(6, u * v, term(7, y * u * v, singles))));
}

// MMR for a curve with a single piece, which profile 8.4 uses for chroma. The coefficients are kernel parameters and
// need no lookup.
template <class F>
TONEMAP_LANE_FUNCTION F reshape_by_one_mmr(const OnePieceMmr& curve, const Triple<F>& samples) {
  const F total = sum_mmr_terms(
      samples, [&](int term, int order) TONEMAP_LANE_LAMBDA { return F(curve.piece.coefficients[term][order]); });
  return minimum(maximum(total, F(curve.low)), F(curve.high));
}

template <class F>
TONEMAP_LANE_FUNCTION F reshape_by_mmr(const DolbyCurve& curve, F own, const Triple<F>& samples) {
  constexpr float kPieceFloats = kMmrTerms * kMmrOrders;
  constexpr float kSlack = 1e-6F;  // a code that lies on a pivot may have been rounded down
  const F one(1.0F);
  F piece(0.0F);
  TONEMAP_NO_UNROLL
  for (int pivot = 1; pivot < curve.piece_count; ++pivot) {
    piece = if_less(own, F(curve.pivots[pivot] - kSlack), piece, piece + F(kPieceFloats));
  }
  F total(0.0F);
  TONEMAP_NO_UNROLL
  for (int term = 0; term < kMmrTerms; ++term) {
    const F product = ((term & 1) != 0 ? samples.first : one) * ((term & 2) != 0 ? samples.second : one) *
                      ((term & 4) != 0 ? samples.third : one);
    const float* orders = curve.pieces[0].coefficients[term].data();
    const F upper = mul_add(pick(orders + 2, piece), product, pick(orders + 1, piece));
    total = mul_add(mul_add(upper, product, pick(orders, piece)), product, total);
  }
  return minimum(maximum(total, F(curve.pivots[0])), F(curve.pivots[curve.piece_count]));
}

template <class F>
TONEMAP_LANE_FUNCTION Triple<F> dolby_signal(const DolbyParams& params, const Triple<F>& values, bool may_have_mmr) {
  const Triple<F> samples = saturate_each(values);
  const auto reshape = [&](int component, F own) TONEMAP_LANE_LAMBDA {
    if (may_have_mmr && params.has_mmr[component]) {
      return reshape_by_mmr(params.tables->curves[component], own, samples);
    }
    return interpolate(params.tables->lines[component].data(), own);
  };
  return clipped_transform(params.to_signal, params.signal_offset,
                           Triple<F>{reshape(0, samples.first), reshape(1, samples.second), reshape(2, samples.third)});
}

// A quicker dolby_signal(), valid only when DolbyParams::has_chroma_mmr is set.
template <class F>
TONEMAP_LANE_FUNCTION Triple<F> dolby_signal_by_chroma_mmr(const DolbyParams& params, const Triple<F>& values) {
  const Triple<F> samples = saturate_each(values);
  return clipped_transform(
      params.to_signal, params.signal_offset,
      Triple<F>{interpolate(params.tables->lines[0].data(), samples.first),
                reshape_by_one_mmr(params.chroma_mmr[0], samples), reshape_by_one_mmr(params.chroma_mmr[1], samples)});
}

template <class F>
TONEMAP_LANE_FUNCTION Triple<F> dolby_light(const DolbyParams& params, const Triple<F>& light) {
  return clipped_transform(params.to_rgb, Weights{}, light);
}

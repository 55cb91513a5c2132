// The default picture of PQ and HLG video, from 4:2:0 to 8-bit 4:2:0. The EOTF and the curve are fine tables with
// integer indices, and each step is a short loop over a batch of pixels.
#include "cpu/stages.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/render/table_remap.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include "cpu/io/rows-inl.h"
#include "cpu/render/rough_lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tonemap::cpu::HWY_NAMESPACE {
namespace {

using Indices = std::array<std::uint32_t, kLanes>;

// Plain loads, which are quicker than a gather on most processors.
template <class Tag = FloatTag>
HWY_INLINE hn::Vec<Tag> load_each(const float* table, const std::uint32_t* indices) {
  constexpr std::size_t kCount = hn::MaxLanes(Tag());
#if HWY_TARGET <= HWY_AVX2 && HWY_ARCH_X86
  // Highway has no blend by a constant, and its others would take the shuffle units.
  if constexpr (kCount == 8) {
    const auto pair = [&](int lane) HWY_ATTR {
      const auto both = load_word<std::uint64_t>(reinterpret_cast<const std::uint8_t*>(indices + lane));
      return _mm256_blend_ps(_mm256_broadcast_ss(table + static_cast<std::uint32_t>(both)),
                             _mm256_broadcast_ss(table + (both >> 32U)), 0xAA);
    };
    return {_mm256_blend_ps(_mm256_blend_ps(pair(0), pair(2), 0xCC), _mm256_blend_ps(pair(4), pair(6), 0xCC), 0xF0)};
  } else {
    using Half = hn::Half<Tag>;
    return hn::Combine(Tag(), load_each<Half>(table, indices + (kCount / 2)), load_each<Half>(table, indices));
  }
#else
  alignas(64) std::array<float, kCount> entries;  // NOLINT(*-member-init)
  for (std::size_t lane = 0; lane < kCount; ++lane) entries[lane] = table[indices[lane]];
  return hn::Load(Tag(), entries.data());
#endif
}

HWY_INLINE void store_indices(Ints indices, Indices& to) {
  hn::StoreU(indices, IntTag(), reinterpret_cast<std::int32_t*>(to.data()));
}

// Light to the power of 1 / 2.4, as a minimax sum of its powers 1/2, 3/8 and 1/4. It is within 0.2 of an 8-bit code.
// The sum is a little high at white, so that the clamp makes white exact whatever the estimates are.
HWY_INLINE Floats rough_gamma(Floats light) {
  constexpr float kLightOfZero = 2.76e-9F;  // below this, the sum would be negative
  const Floats lit = light + Floats(kLightOfZero);
  const Floats root = lit * rough_inverse_root(lit);
  const Floats inverse_quarter = rough_inverse_root(root);
  const Floats rest = mul_add(rough_inverse_root(inverse_quarter), Floats(0.79469333F), Floats(-0.06765598F));
  return minimum(root * mul_add(inverse_quarter, rest, Floats(0.27356266F)), Floats(1.0F));
}

// Weighing the differences from green keeps a grey exact, and takes fewer steps.
struct UnitWeights {
  explicit UnitWeights(const Weights& weights, float total = 1) : red(weights[0] / total), blue(weights[2] / total) {}

  float red;
  float blue;
};

template <class F>
HWY_INLINE F weigh(const UnitWeights& weights, const Triple<F>& rgb) {
  return mul_add(rgb.first - rgb.second, F(weights.red), mul_add(rgb.third - rgb.second, F(weights.blue), rgb.second));
}

// Draws two rows. A group is 2 * kLanes columns of both, as four vectors: the even pixels of the upper and the lower
// row, and then the odd ones. Each lane of those four shares a chroma sample.
class PairShader {
 public:
  static constexpr int kGroupColumns = 2 * kLanes;

  // NOLINTNEXTLINE(*-member-init): a step reads only what earlier ones wrote
  PairShader(const FramePlan& plan, const FieldPlan& field, const ShaderTables& tables)
      : source_(field.source), target_(field.target), pixel_(plan.render.pixel), tables_(tables) {}

  // `count` is a multiple of kGroupColumns.
  void draw_run(int x, int y, int count) {
    read_chroma(x / 2, y / 2, count / 2);
    find_luma_offsets(y);
    for (int first = 0; first < count; first += kBatchColumns) {
      const int groups = std::min(kBatchColumns, count - first) / kGroupColumns;
      find_light_indices({x + first, y}, first / 2, groups);
      pixel_.steps& step::kCameraGamut ? find_light<true>(4 * groups) : find_light<false>(4 * groups);
      map_gamut(4 * groups);
      find_codes(4 * groups);
      write({x + first, y}, first / 2, groups);
    }
    for (int channel = 0; channel < 2; ++channel) {
      write_run(target_.components.at(channel + 1), x / 2, y / 2, count / 2, written_chroma_.at(channel).at(0));
    }
  }

 private:
  static constexpr int kBatchColumns = 64;
  static constexpr int kBatchVectors = 2 * kBatchColumns / kLanes;
  static constexpr int kDitherPairs = 4;

  void read_chroma(int x, int y, int count) {
    for (int channel = 0; channel < 2; ++channel) {
      const Component& chroma = source_.components.at(channel + 1);
      const int length = std::min(count + 1, chroma.width - x);
      float* upper = chroma_[0].at(channel).at(0);
      float* lower = chroma_[1].at(channel).at(0);
      read_run(chroma, x, y, length, upper);
      upper[length] = upper[length - 1];
      if (source_.next_chroma_share_y() == 0) continue;
      read_run(chroma, x, std::min(y + 1, chroma.height - 1), length, lower);
      lower[length] = lower[length - 1];
      for (int index = 0; index <= count; index += kLanes) {
        store(blend(load(upper + index), load(lower + index), Floats(source_.next_chroma_share_y())), lower + index);
      }
    }
  }

  // The offset and the dither for each vector of a group. Runs start on a multiple of the pattern's width.
  void find_luma_offsets(int y) {
    const Component& luma = target_.components[0];
    for (int place = 0; place < 4; ++place) {
      for (std::size_t pair = 0; pair < luma_offsets_[place].size(); ++pair) {
        const float threshold = dither_threshold(static_cast<int>(2 * pair) + (place / 2), y + (place % 2));
        luma_offsets_[place][pair] = luma.zero_code + (luma.dithered ? threshold : 0.5F);
      }
    }
  }

  HWY_NOINLINE void find_light_indices(Point at, int first_chroma, int groups) {
    constexpr float kNodes = FineTables::kLightNodesPerSignal;
    const Component luma = source_.components[0];
    const ChromaToRgb matrix = pixel_.decode.matrix;
    const Floats scale(luma.value_per_code * kNodes);
    const Floats black(((luma.value_of(0) - FineTables::kLowestSignal) * kNodes) + 0.5F);
    const Floats share_x(source_.next_chroma_share_x());
    const Ints mask = ints(static_cast<std::int32_t>(luma.max_code));
    for (int row = 0; row < 2; ++row) {
      const auto& [cb, cr] = chroma_[source_.next_chroma_share_y() > 0 ? row : 0];
      const std::uint8_t* words = luma.address(at.x, at.y + row);
      const std::ptrdiff_t ahead_bytes = prefetch_distance_bytes(luma, at.y + row, 2);
      for (int group = 0; group < groups; ++group, words += sizeof(std::uint16_t) * kGroupColumns) {
        hwy::Prefetch(words + ahead_bytes);
        const Ints pairs = hn::ShiftRightSame(load_groups<std::int32_t>(words), luma.shift_bits);
        const auto find = [&](Ints codes, Floats own_cb, Floats own_cr, std::array<Indices, 3>& indices) HWY_ATTR {
          const Floats node = mul_add(to_floats(hn::And(codes, mask)), scale, black);
          const Floats green = mul_add(own_cb, Floats(matrix.green_per_cb * kNodes), node);
          store_indices(truncated(mul_add(own_cr, Floats(matrix.red_per_cr * kNodes), node)), indices[0]);
          store_indices(truncated(mul_add(own_cr, Floats(matrix.green_per_cr * kNodes), green)), indices[1]);
          store_indices(truncated(mul_add(own_cb, Floats(matrix.blue_per_cb * kNodes), node)), indices[2]);
        };
        const int sample = first_chroma + (group * kLanes);
        const Floats own_cb = load(cb.at(sample));
        const Floats own_cr = load(cr.at(sample));
        find(pairs, own_cb, own_cr, light_indices_[(4 * group) + row]);
        find(hn::ShiftRight<16>(pairs), blend(own_cb, load(cb.at(sample + 1)), share_x),
             blend(own_cr, load(cr.at(sample + 1)), share_x), light_indices_[(4 * group) + 2 + row]);
      }
    }
  }

  template <bool kHasCameraGamut>
  HWY_NOINLINE void find_light(int vectors) {
    const float* table = tables_.fine.light();
    const float unit = pixel_.decode.channel_level;
    const UnitWeights luminance(pixel_.decode.luminance, unit);
    const auto& rows = pixel_.render.to_output;
    const std::array to_output{UnitWeights(rows[0], unit), UnitWeights(rows[1], unit), UnitWeights(rows[2], unit)};
    for (int vector = 0; vector < vectors; ++vector) {
      const auto& [red, green, blue] = light_indices_[vector];
      const Triple<Floats> light{Floats(load_each(table, red.data())), Floats(load_each(table, green.data())),
                                 Floats(load_each(table, blue.data()))};
      Floats level = weigh(luminance, light);
      if (kHasCameraGamut) level = bounded_luminance(level, light, FineTables::kTopLight);
      const Ints key = bits_of(level + Floats(FineTables::kLeastKey));
      store_indices(hn::ShiftRight<FineTables::kKeyShift>(hn::Sub(key, bits_of(Floats(FineTables::kLeastKey)))),
                    curve_indices_[vector]);
      colors_[vector] = transform(to_output, light);
    }
  }

  HWY_NOINLINE void map_gamut(int vectors) {
    const float* table = tables_.fine.curve();
    const ColorLook look = tables_.tone.look;
    const UnitWeights weights(pixel_.render.luminance);
    const Ints whitening_mask = ints(FineTables::kMostWhitening);
    std::array<Floats, kBatchVectors> entries;   // NOLINT(*-member-init)
    std::array<Rough, kBatchVectors / 2> shown;  // NOLINT(*-member-init)
    const auto luminance = [&](int vector)
                               HWY_ATTR { return from_bits(hn::AndNot(whitening_mask, bits_of(entries[vector]))); };
    const auto whitening = [&](int vector) HWY_ATTR {
      return to_floats(hn::And(bits_of(entries[vector]), whitening_mask)) * Floats(1.0F / FineTables::kMostWhitening);
    };
    for (int vector = 0; vector < vectors; ++vector) {
      entries[vector] = Floats(load_each(table, curve_indices_[vector].data()));
      colors_[vector] = enrich_within_gamut(look, colors_[vector]);
    }
    for (int vector = 0; vector < vectors; vector += 2) {
      Triple<Rough> color = side_by_side(colors_[vector], colors_[vector + 1]);
      shown[vector / 2] = roll_off(weights, look, color, Rough(luminance(vector), luminance(vector + 1)));
      set_apart(color, colors_[vector], colors_[vector + 1]);
    }
    for (int vector = 0; vector < vectors; vector += 2) {
      set_apart(whiten(look, side_by_side(colors_[vector], colors_[vector + 1]),
                       Rough(whitening(vector), whitening(vector + 1)), Rough(luminance(vector), luminance(vector + 1)),
                       shown[vector / 2]),
                colors_[vector], colors_[vector + 1]);
    }
  }

  HWY_NOINLINE void find_codes(int vectors) {
    const EncodeParams encoding = pixel_.encode;
    const bool is_usual =
        encoding.transfer == Transfer::kGamma && encoding.inverse_gamma == static_cast<float>(1 / kDisplayGamma);
    for (Triple<Floats>& color : std::span(colors_).first(vectors)) {
      color = is_usual ? Triple<Floats>{rough_gamma(color.first), rough_gamma(color.second), rough_gamma(color.third)}
                       : encode(encoding, color);
    }
  }

  HWY_NOINLINE void write(Point at, int first_chroma, int groups) {
    const Component luma = target_.components[0];
    const EncodeParams encoding = pixel_.encode;
    const Weights weights{encoding.luma[0] * luma.codes_per_value, encoding.luma[1] * luma.codes_per_value,
                          encoding.luma[2] * luma.codes_per_value};
    const float phase_x = target_.chroma_phase_x;
    const float phase_y = target_.chroma_phase_y;
    const auto between = [](const Triple<Floats>& from, const Triple<Floats>& to, float share) HWY_ATTR {
      return Triple<Floats>{blend(from.first, to.first, Floats(share)), blend(from.second, to.second, Floats(share)),
                            blend(from.third, to.third, Floats(share))};
    };
    for (int group = 0; group < groups; ++group) {
      const Triple<Floats>* four = &colors_[std::size_t{4} * group];
      const auto codes = [&](int place) HWY_ATTR {
        return truncated(weigh(weights, four[place]) + load(&luma_offsets_[place][group * kLanes % kDitherPairs]));
      };
      for (int row = 0; row < 2; ++row) {
        store_groups<std::uint16_t>(hn::Or(codes(row), hn::ShiftLeft<8>(codes(2 + row))),
                                    luma.address(at.x + (group * kGroupColumns), at.y + row));
      }
      Triple<Floats> color = between(four[0], four[1], phase_y);
      if (phase_x != 0) color = between(color, between(four[2], four[3], phase_y), phase_x);
      const Triple<Floats> yuv = rgb_to_yuv(encoding, color);
      store(yuv.second, written_chroma_[0].at(first_chroma + (group * kLanes)));
      store(yuv.third, written_chroma_[1].at(first_chroma + (group * kLanes)));
    }
  }

  std::array<Triple<Floats>, kBatchVectors> colors_;
  std::array<std::array<Indices, 3>, kBatchVectors> light_indices_;
  std::array<Indices, kBatchVectors> curve_indices_;
  std::array<std::array<RunBuffer, 2>, 2> chroma_;  // Cb and Cr for the upper row, and for the lower one if they differ
  std::array<RunBuffer, 2> written_chroma_;
  std::array<std::array<float, std::max(kLanes, kDitherPairs)>, 4> luma_offsets_;
  const Picture& source_;
  const Picture& target_;
  const PixelParams& pixel_;
  const ShaderTables& tables_;
};

int table_remap_rows(const FramePlan& plan, const FieldPlan& field, const ShaderTables& tables, Rows rows) {
  PairShader shader(plan, field, tables);
  const int width = field.target.width() / PairShader::kGroupColumns * PairShader::kGroupColumns;
  for (int y = rows.begin; y < rows.end; y += 2) {
    for (int x = 0; x < width; x += kRunPixels) shader.draw_run(x, y, std::min(kRunPixels, width - x));
  }
  return width;
}

}  // namespace
}  // namespace tonemap::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tonemap::cpu {

HWY_EXPORT(table_remap_rows);

int table_remap(const FramePlan& plan, const FieldPlan& field, const ShaderTables& tables, Rows rows) {
  return HWY_DYNAMIC_DISPATCH(table_remap_rows)(plan, field, tables, rows);
}

}  // namespace tonemap::cpu
#endif

// Shades a field to display light and resamples it: first down the columns, and then along the rows.
#include "cpu/stages.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/render/scale.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include "cpu/io/mosaic-inl.h"
#include "cpu/io/writer-inl.h"
#include "cpu/render/shader-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tonemap::cpu::HWY_NAMESPACE {
namespace {

class BandScaler {
 public:
  BandScaler(const FramePlan& plan, const FieldPlan& field, const ShaderTables& tables, const ScaleTaps& taps,
             float* sums)
      : field_(field),
        taps_(taps),
        encode_(plan.render.pixel.scaled_encode),
        shader_(plan, tables),
        writer_(field, encode_),
        sums_(sums),
        line_floats_(ScaleTaps::line_floats(field.source.width())),
        channels_(taps.resampling.has_alpha ? 4 : 3) {}

  void draw(auto& reader, Rows rows) {
    Span open{rows.begin, rows.begin};  // the output rows whose sums have been started, but not written
    for (int y = taps_.down.inputs(rows.begin).begin & ~1; open.begin < rows.end; y += 2) {
      for (; open.end < rows.end && taps_.down.inputs(open.end).begin < y + 2; ++open.end) {
        std::fill_n(sum_line(open.end, 0), line_floats_ * ScaleTaps::kChannels, 0.0F);
      }
      add_rows(reader, y, open);
      const auto pair_rows = [&] { return std::min(2, rows.end - open.begin); };
      while (open.begin < rows.end && taps_.down.inputs(open.begin + pair_rows() - 1).end <= y + 2) {
        write_rows(open.begin, pair_rows());
        open.begin += 2;
      }
    }
  }

 private:
  using Quad = std::array<float, ScaleTaps::kChannels>;

  float* sum_line(int row, int channel) const {
    return sums_ + (((row % ScaleTaps::kRingRows * ScaleTaps::kChannels) + channel) * line_floats_);
  }
  float* interleaved_row(int row) const {
    return sums_ + (line_floats_ * ScaleTaps::kChannels * (ScaleTaps::kRingRows + row));
  }
  float* run_of(int row, int channel) {
    return (channel == 3 ? alpha_.at(row) : pair_.at(row).components.at(channel)).at(0);
  }

  // Shades input rows y and y + 1, and adds them to the open output rows.
  void add_rows(auto& reader, int y, Span open) {
    const int width = field_.source.width();
    for (int x = 0; x < width; x += kRunPixels) {
      const int count = std::min(kRunPixels, width - x);
      for (int row = 0; row < std::min(2, field_.source.height() - y); ++row) {
        reader.read(x, y + row, count, pair_.at(row));
        shader_.shade_run(x, field_.first_row + ((y + row) * field_.row_step), count, pair_.at(row));
        if (channels_ == 4) weigh_by_alpha(x, y + row, count, pair_.at(row), alpha_.at(row));
      }
      for (int output = open.begin; output < open.end; ++output) {
        const Floats upper_weight(taps_.down.weight(y, output));
        const Floats lower_weight(taps_.down.weight(y + 1, output));
        for (int channel = 0; channel < channels_; ++channel) {
          const float* upper = run_of(0, channel);
          const float* lower = run_of(1, channel);
          float* sum = sum_line(output, channel) + x;
          for (int index = 0; index < count; index += kLanes) {
            store(mul_add(load(upper + index), upper_weight,
                          mul_add(load(lower + index), lower_weight, load(sum + index))),
                  sum + index);
          }
        }
      }
    }
  }

  void weigh_by_alpha(int x, int y, int count, RunBuffers& light, RunBuffer& weights) const {
    read_run(field_.source.components[3], x, y, count, weights.at(0));
    // Float alpha may be no number, which the scalar saturate() takes for 0.
    if (field_.source.is_float()) std::transform(weights.at(0), weights.at(count), weights.at(0), lanes::saturate);
    for (int index = 0; index < count; index += kLanes) {
      const Floats weight = saturate(load(weights.at(index))) + Floats(kLeastAlphaWeight);
      const Triple<Floats> own = light.get(index);
      light.set(index, {own.first * weight, own.second * weight, own.third * weight});
      store(weight, weights.at(index));
    }
  }

  void write_rows(int y, int pair_rows) {
    // With the channels interleaved, a tap is one multiply-add of four floats at any position.
    for (int row = 0; row < pair_rows; ++row) {
      const float* sum = sum_line(y + row, 0);
      float* pixels = interleaved_row(row);
      for (std::ptrdiff_t x = 0; x < field_.source.width(); x += kLanes) {
        const auto line = [&](int channel) HWY_ATTR { return load(sum + (channel * line_floats_) + x).raw; };
        hn::StoreInterleaved4(line(0), line(1), line(2), line(3), FloatTag(), pixels + (ScaleTaps::kChannels * x));
      }
    }
    const int width = field_.target.width();
    for (int x = 0; x < width; x += kRunPixels) {
      const int count = std::min(kRunPixels, width - x);
      filter_along(x, count, pair_rows);
      for (int row = 0; row < pair_rows; ++row) write_run_of(row, x, y + row, count);
      writer_.finish_pair(x, y, count, pair_[0], pair_.at(pair_rows - 1));
    }
  }

  // Filters both rows at once, so that their chains of additions overlap.
  void filter_along(int x, int count, int pair_rows) {
    const hn::CappedTag<float, ScaleTaps::kChannels> tag;
    const float* upper = interleaved_row(0);
    const float* lower = interleaved_row(pair_rows - 1);
    for (int index = 0; index < count; ++index) {
      const Span inputs = taps_.across.inputs(x + index);
      const float* weights = taps_.across.weights(x + index);
      for (std::size_t channel = 0; channel < ScaleTaps::kChannels; channel += hn::Lanes(tag)) {
        auto upper_total = hn::Zero(tag);
        auto lower_total = hn::Zero(tag);
        for (int input = inputs.begin; input < inputs.end; ++input) {
          const auto weight = hn::Set(tag, weights[input - inputs.begin]);
          const std::size_t place = (std::size_t{ScaleTaps::kChannels} * input) + channel;
          upper_total = hn::MulAdd(hn::LoadU(tag, upper + place), weight, upper_total);
          lower_total = hn::MulAdd(hn::LoadU(tag, lower + place), weight, lower_total);
        }
        hn::StoreU(upper_total, tag, &filtered_[0][index][channel]);
        hn::StoreU(lower_total, tag, &filtered_[1][index][channel]);
      }
    }
  }

  void write_run_of(int row, int x, int y, int count) {
    const EncodeParams encode = encode_;
    RunBuffers& runs = pair_.at(row);
    for (int index = 0; index < count; index += kLanes) {
      Triple<Floats> light = grey(Floats(0.0F));
      Floats weight(0.0F);
      hn::LoadInterleaved4(FloatTag(), filtered_.at(row)[index].data(), light.first.raw, light.second.raw,
                           light.third.raw, weight.raw);
      runs.set(index, encode_resampled(encode, channels_ == 4 ? unweighted(light, weight) : light));
      store(channels_ == 4 ? weight - Floats(kLeastAlphaWeight) : Floats(1.0F), alpha_[0].at(index));
    }
    writer_.write_row(x, y, count, runs);
    const Component& fourth = field_.target.components[3];
    if (fourth.plane != nullptr) write_run(fourth, x, y, count, alpha_[0].at(0));
  }

  const FieldPlan& field_;
  const ScaleTaps& taps_;
  const EncodeParams& encode_;
  RunShader shader_;
  PixelWriter writer_;
  float* sums_;
  std::size_t line_floats_;
  int channels_;
  std::array<RunBuffers, 2> pair_;
  std::array<RunBuffer, 2> alpha_;
  std::array<std::array<Quad, kRunPixels>, 2> filtered_{};
};

void scale_rows(const FramePlan& plan, const FieldPlan& field, const ShaderTables& tables, const ScaleTaps& taps,
                Rows rows, float* sums) {
  BandScaler scaler(plan, field, tables, taps, sums);
  with_reader(field.source, plan.analysis, [&](auto& reader) HWY_ATTR { scaler.draw(reader, rows); });
}

}  // namespace
}  // namespace tonemap::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tonemap::cpu {

HWY_EXPORT(scale_rows);

void scale(const FramePlan& plan, const FieldPlan& field, const ShaderTables& tables, const ScaleTaps& taps, Rows rows,
           float* sums) {
  HWY_DYNAMIC_DISPATCH(scale_rows)(plan, field, tables, taps, rows, sums);
}

}  // namespace tonemap::cpu
#endif

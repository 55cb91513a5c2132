// Equalisation's two passes over every pixel.
#include "cpu/stages.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/analysis/equalize.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include "cpu/io/mosaic-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tonemap::cpu::HWY_NAMESPACE {
namespace {

void equalize_with(auto& reader, const AnalysisPlan& plan, const Field& field, const TransferTable* transfer,
                   const BinRange* range, Rows rows, EqualizeHistogram& histogram) {
  const Rect region = plan.region;
  RunBuffers runs;
  RunBuffer stops;
  for (int y = rows.begin; y < rows.end; ++y) {
    if (!region.contains(region.x, field.first_row + (y * field.row_step))) continue;
    for (int x = region.x & ~1; x < region.right(); x += kRunPixels) {
      const int count = std::min(kRunPixels, region.right() - x);
      reader.read(x, y, count, runs);
      for (int index = 0; index < count; index += kLanes) {
        runs.set(index, decode(plan.decode, plan.setup.levels, transfer, runs.get(index)));
      }
      for (int index = 0; index < count; index += kLanes) {
        store(measurable_stops(plan.decode, runs.get(index)), stops.at(index));
      }
      for (int index = 0; plan.skips_transparent && index < count; ++index) {
        if (is_transparent(field.source.components[3], x + index, y)) *stops.at(index) = kUnmeasurable;
      }
      add_to_histogram({stops.at(std::max(region.x - x, 0)), stops.at(count)}, range, histogram);
    }
  }
}

void equalize_rows(const AnalysisPlan& plan, const Field& field, const TransferTable* transfer, const BinRange* range,
                   Rows rows, EqualizeHistogram& histogram) {
  with_reader(field.source, plan,
              [&](auto& reader) HWY_ATTR { equalize_with(reader, plan, field, transfer, range, rows, histogram); });
}

}  // namespace
}  // namespace tonemap::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tonemap::cpu {

HWY_EXPORT(equalize_rows);

void equalize_pass(const AnalysisPlan& plan, const Field& field, const TransferTable* transfer, const BinRange* range,
                   Rows rows, EqualizeHistogram& histogram) {
  HWY_DYNAMIC_DISPATCH(equalize_rows)(plan, field, transfer, range, rows, histogram);
}

void add_to_histogram(std::span<const float> stops, const BinRange* range, EqualizeHistogram& histogram) {
  Extremes extremes = histogram.stops;
  for (const float value : stops) {
    if (value == kUnmeasurable) continue;
    if (range == nullptr) {
      extremes.widen(Extremes::of(value, value));
    } else {
      ++histogram.samples[static_cast<int>(lanes::bin_of(*range, value))];
    }
  }
  histogram.stops = extremes;
}

}  // namespace tonemap::cpu
#endif

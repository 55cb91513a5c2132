// Equalisation's two passes over every pixel.
#include "cpu/stages.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/equalize.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include "cpu/decode-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tonemap::cpu::HWY_NAMESPACE {
namespace {

void tally_rows(const FramePlan& plan, const FieldPlan& field, const Line* transfer, const BinRange* range, Rows rows,
                EqualizeTally& tally) {
  const Rect region = plan.region;
  PixelReader reader(field.source);
  Runs runs;
  Runs keys;
  Run stops;
  for (int y = rows.begin; y < rows.end; ++y) {
    if (!region.contains(region.x, field.first_row + (y * field.row_step))) continue;
    for (int x = region.x & ~1; x < region.right(); x += kRunPixels) {
      const int count = std::min(kRunPixels, region.right() - x);
      reader.read(x, y, count, runs);
      decode_runs(plan.pixel.decode, transfer, count, runs, keys);
      for (int index = 0; index < count; index += kLanes) {
        store(measurable_stops(plan.pixel.decode, runs.get(index)), stops.at(index));
      }
      tally_values({stops.at(std::max(region.x - x, 0)), stops.at(count)}, range, tally);
    }
  }
}

}  // namespace
}  // namespace tonemap::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tonemap::cpu {

HWY_EXPORT(tally_rows);

void tally_pixels(const FramePlan& plan, const FieldPlan& field, const Line* transfer, const BinRange* range, Rows rows,
                  EqualizeTally& tally) {
  HWY_DYNAMIC_DISPATCH(tally_rows)(plan, field, transfer, range, rows, tally);
}

void tally_values(std::span<const float> stops, const BinRange* range, EqualizeTally& tally) {
  Extremes extremes = tally.stops;
  for (const float value : stops) {
    if (value == kUnmeasurable) continue;
    if (range == nullptr) {
      extremes.widen(Extremes::of(value, value));
    } else {
      ++tally.samples[static_cast<int>(lanes::bin_of(*range, value))];
    }
  }
  tally.stops = extremes;
}

}  // namespace tonemap::cpu
#endif

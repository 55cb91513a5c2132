// Runs the shader on runs of pixels. Included once per instruction set.
#if defined(TONEMAP_CPU_SHADER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TONEMAP_CPU_SHADER_INL_H
#undef TONEMAP_CPU_SHADER_INL_H
#else
#define TONEMAP_CPU_SHADER_INL_H
#endif

#include "cpu/io/rows-inl.h"
#include "cpu/stages.h"

HWY_BEFORE_NAMESPACE();
namespace tonemap::cpu::HWY_NAMESPACE {

// The CPU's implementation of the Run that shade() works on. Each step is a separate loop, because the processor
// overlaps the iterations of a short loop but stalls on the dependency chain of a long one.
class RunShader {
 public:
  RunShader(const FramePlan& plan, const ShaderTables& tables)
      : plan_(plan),
        tables_{&tables.transfer,       tables.output_transfer.data(), tables.tone.curve.data(),
                tables.detail.data(),   tables.tone.bin_codes.data(),  tables.tone.axis,
                tables.tone.bins,       tables.tone.whitening,         tables.tone.look,
                tables.tone.veil_level, plan.analysis.setup.levels},
        guide_(tables.guide),
        steps_(needed_steps(plan.render.pixel.steps, tables_.axis, tables_.bins)) {}

  // From the values of a run to R'G'B', in place.
  void shade_run(int x, int frame_y, int count, RunBuffers& runs) {
    const PixelParams params = plan_.render.pixel;  // local copies, so that the compiler knows no store aliases them
    const Tables tables = tables_;
    if (steps_ & step::kScaledGuide) {
      gather_guide(x, frame_y, count);
    } else if (steps_ & step::kLocal) {
      expand_guide(x, frame_y, count);
    }
    for (int first = 0; first < count; first += kBatchPixels) {
      Batch batch(*this, {x, frame_y}, first, std::min(kBatchPixels, count - first));
      batch.each_at([&](Shading<Floats>& pixels, int index) HWY_ATTR { pixels.signal = runs.get(index); });
      shade(batch, steps_, params, tables);
      batch.each_at([&](Shading<Floats>& pixels, int index) HWY_ATTR { runs.set(index, pixels.color); });
    }
  }

 private:
  // A batch of this size stays in the L1 cache together with the tables.
  static constexpr int kBatchPixels = 128;

  class Batch {
   public:
    // NOLINTNEXTLINE(*-member-init): a step reads only what earlier ones wrote
    Batch(const RunShader& shader, Point start, int first, int count)
        : shader_(shader), start_(start), first_(first), vectors_(ceil_div(count, kLanes)) {}

    // Calls `body(pixels, index)` for each vector of the batch, where `index` is its offset in the run.
    template <class Body>
    HWY_INLINE void each_at(const Body& body) {
      const int first = first_;
      const int vectors = vectors_;
      for (int vector = 0; vector < vectors; ++vector) body(pixels_[vector], first + (vector * kLanes));
    }

    template <class Body>
    HWY_INLINE void each(const Body& body) {
      each_at([&](Shading<Floats>& pixels, int) HWY_ATTR { body(pixels); });
    }

    HWY_INLINE void find_guide(bool /*is_scaled*/) {
      each_at([&](Shading<Floats>& pixels, int index)
                  HWY_ATTR { pixels.guide = {load(shader_.kept_.at(index)), load(shader_.offset_stops_.at(index))}; });
    }

    HWY_INLINE void find_sides(const SplitLine& line) {
      each_at([&](Shading<Floats>& pixels, int index) HWY_ATTR {
        pixels.side = mul_add(lane_numbers(), Floats(line.per_x), Floats(line.at(start_.x + index, start_.y)));
      });
    }

   private:
    std::array<Shading<Floats>, kBatchPixels / kLanes> pixels_;
    const RunShader& shader_;
    Point start_;
    int first_;
    int vectors_;
  };

  // Like expand_guide(), for pixels with any spacing.
  void gather_guide(int x, int frame_y, int count) {
    const GuideMap& map = plan_.render.guide;
    const float place_y = map.first_y + (map.step_y * static_cast<float>(frame_y));
    const Floats share_y(place_y - std::floor(place_y));
    const float* above = &guide_[static_cast<std::size_t>(place_y) * kCellPitch].kept;
    const Floats last_place(map.first_x + (map.step_x * static_cast<float>(x + count - 1)));
    for (int index = 0; index < count; index += kLanes) {
      const Floats pixel = lane_numbers() + Floats(static_cast<float>(x + index));
      const Floats place = minimum(mul_add(pixel, Floats(map.step_x), Floats(map.first_x)), last_place);
      const Floats column = round_down(place);
      const auto member = [&](const float* first) HWY_ATTR {
        constexpr std::ptrdiff_t kCellFloats = sizeof(GuideCell) / sizeof(float);
        const Floats own = column * Floats(kCellFloats);
        const auto down = [&](const float* cell) HWY_ATTR {
          return blend(pick(cell, own), pick(cell + (kCellFloats * kCellPitch), own), share_y);
        };
        return blend(down(first), down(first + kCellFloats), place - column);
      };
      store(member(above), kept_.at(index));
      store(member(above + 1), offset_stops_.at(index));
    }
  }

  // Interpolates the guided filter's cells linearly along a run.
  void expand_guide(int x, int frame_y, int count) {
    const GridAxis& across = plan_.analysis.sample_grid.across;
    // A window may start before the crop, and so before the grid. Those pixels are never shown.
    const float place_y = std::max(plan_.analysis.sample_grid.down.guide_place(frame_y), 0.0F);
    const float share_y = place_y - std::floor(place_y);
    const GuideCell* above = &guide_[static_cast<std::size_t>(place_y) * kCellPitch];
    const auto cell_at = [&](int column) {
      const GuideCell& below = above[column + kCellPitch];
      return GuideCell{mix(above[column].kept, below.kept, share_y),
                       mix(above[column].offset_stops, below.offset_stops, share_y)};
    };
    const int cell_pixels = across.cell_pixels();
    const float share_per_pixel = 1 / static_cast<float>(cell_pixels);
    int column = std::max(static_cast<int>(across.guide_place(x)), 0);
    int start = across.origin_pixels + (column * cell_pixels) - (cell_pixels / 2) - x;
    for (GuideCell left = cell_at(column); start < count; start += cell_pixels) {
      const GuideCell right = cell_at(++column);
      for (int index = std::max(start, 0); index < std::min(start + cell_pixels, count); index += kLanes) {
        const Floats share =
            (lane_numbers() + Floats(static_cast<float>(index - start) + 0.5F)) * Floats(share_per_pixel);
        store(blend(Floats(left.kept), Floats(right.kept), share), kept_.at(index));
        store(blend(Floats(left.offset_stops), Floats(right.offset_stops), share), offset_stops_.at(index));
      }
      left = right;
    }
  }

  const FramePlan& plan_;
  Tables tables_;
  const GuideGrid& guide_;
  Steps steps_;
  RunBuffer kept_;
  RunBuffer offset_stops_;
};

}  // namespace tonemap::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

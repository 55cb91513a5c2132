// Reads a field, renders it and writes it.
#include "cpu/stages.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/remap.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include "cpu/mosaic-inl.h"
#include "cpu/writer-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tonemap::cpu::HWY_NAMESPACE {
namespace {

// The CPU's implementation of the Run that shade() works on. Each step is a separate loop, because the processor
// overlaps the iterations of a short loop but stalls on the dependency chain of a long one.
class RunShader {
 public:
  RunShader(const FramePlan& plan, const Tables& tables, const GuideGrid& guide)
      : plan_(plan),
        tables_(tables),
        guide_(guide),
        steps_(needed_steps(plan.render.pixel.steps, tables.axis, tables.bins)) {}

  // From the values of a run to R'G'B', in place.
  void shade_run(int x, int frame_y, int count, RunBuffers& runs) {
    const PixelParams params = plan_.render.pixel;  // local copies, so that the compiler knows no store aliases them
    const Tables tables = tables_;
    if (steps_ & step::kLocal) expand_guide(plan_.render.window.x + x, frame_y, count);
    for (int first = 0; first < count; first += kBatchPixels) {
      Batch batch(*this, x, first, std::min(kBatchPixels, count - first));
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
    Batch(const RunShader& shader, int x, int first, int count)
        : shader_(shader), x_(x), first_(first), vectors_(ceil_div(count, kLanes)) {}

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

    HWY_INLINE void find_guide() {
      each_at([&](Shading<Floats>& pixels, int index)
                  HWY_ATTR { pixels.guide = {load(shader_.kept_.at(index)), load(shader_.offset_stops_.at(index))}; });
    }

    HWY_INLINE void find_columns() {
      each_at([&](Shading<Floats>& pixels, int index)
                  HWY_ATTR { pixels.column = lane_numbers() + Floats(static_cast<float>(x_ + index)); });
    }

   private:
    std::array<Shading<Floats>, kBatchPixels / kLanes> pixels_;
    const RunShader& shader_;
    int x_;
    int first_;
    int vectors_;
  };

  // Interpolates the guided filter's cells linearly along a run.
  void expand_guide(int x, int frame_y, int count) {
    const GridAxis& across = plan_.analysis.sample_grid.across;
    const float place_y = plan_.analysis.sample_grid.down.guide_place(frame_y);
    const float share_y = place_y - std::floor(place_y);
    const GuideCell* above = &guide_[static_cast<std::size_t>(place_y) * kCellPitch];
    const auto cell_at = [&](int column) {
      const GuideCell& below = above[column + kCellPitch];
      return GuideCell{mix(above[column].kept, below.kept, share_y),
                       mix(above[column].offset_stops, below.offset_stops, share_y)};
    };
    const int cell_pixels = across.cell_pixels();
    const float share_per_pixel = 1 / static_cast<float>(cell_pixels);
    int column = static_cast<int>(across.guide_place(x));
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

void copy_rows(const FieldPlan& field, Rows rows) {
  RunBuffer buffer;
  for (int index = 0; index < 4; ++index) {
    const Component& to = field.target.components.at(index);
    const int block_rows = index == 0 ? 1 : 1 << field.target.chroma_shift_y;
    const int end = rows.end == field.target.height() ? to.height : std::min(rows.end / block_rows, to.height);
    for (int y = rows.begin / block_rows; y < end; ++y) {
      for (int x = 0; x < to.width; x += kRunPixels) {
        copy_run(field, index, x, y, std::min(kRunPixels, to.width - x), buffer);
      }
    }
  }
}

void remap_with(auto& reader, RunShader& shader, PixelWriter& writer, const FieldPlan& field, Rows rows) {
  std::array<RunBuffers, 2> pair;
  const int width = field.target.width();
  for (int y = rows.begin; y < rows.end; y += 2) {
    const int pair_rows = std::min(2, field.target.height() - y);
    for (int x = 0; x < width; x += kRunPixels) {
      const int count = std::min(kRunPixels, width - x);
      for (int row = 0; row < pair_rows; ++row) {
        reader.read(x, y + row, count, pair.at(row));
        shader.shade_run(x, field.first_row + ((y + row) * field.row_step), count, pair.at(row));
        writer.write_row(x, y + row, count, pair.at(row));
      }
      writer.finish_pair(x, y, count, pair[0], pair.at(pair_rows - 1));
    }
  }
}

void remap_rows(const FramePlan& plan, const FieldPlan& field, const ToneTables& tables, const TransferTable* transfer,
                const DetailTable& detail, const GuideGrid& guide, Rows rows) {
  RunShader shader(plan,
                   {transfer, tables.curve.data(), detail.data(), tables.bin_codes.data(), tables.axis, tables.bins,
                    tables.whitening, tables.look, tables.veil_level, plan.analysis.setup.levels},
                   guide);
  PixelWriter writer(field, plan.render.pixel.encode);
  with_reader(field.source, plan.analysis,
              [&](auto& reader) HWY_ATTR { remap_with(reader, shader, writer, field, rows); });
}

}  // namespace
}  // namespace tonemap::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tonemap::cpu {

HWY_EXPORT(copy_rows);
HWY_EXPORT(remap_rows);

void copy(const FieldPlan& field, Rows rows) { HWY_DYNAMIC_DISPATCH(copy_rows)(field, rows); }

void remap(const FramePlan& plan, const FieldPlan& field, const ToneTables& tables, const TransferTable* transfer,
           const DetailTable& detail, const GuideGrid& guide, Rows rows) {
  HWY_DYNAMIC_DISPATCH(remap_rows)(plan, field, tables, transfer, detail, guide, rows);
}

}  // namespace tonemap::cpu
#endif

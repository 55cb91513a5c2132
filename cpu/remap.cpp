// Reads a field, renders it and writes it.
#include "cpu/stages.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/remap.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include "cpu/decode-inl.h"
#include "cpu/writer-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tonemap::cpu::HWY_NAMESPACE {
namespace {

struct GuideAt {
  const float* kept;
  const float* offset_stops;

  HWY_INLINE Guide<Floats> operator()() const { return {load(kept), load(offset_stops)}; }
};

// From the values of a run to R'G'B', in place: shade(), with its steps in loops of their own.
class RunShader {
 public:
  RunShader(const FramePlan& plan, const Tables& tables, const GuideGrid& guide)
      : plan_(plan), tables_(tables), guide_(guide) {}

  void shade(int x, int frame_y, int count, RunBuffers& runs) {
    const PixelParams params = plan_.pixel;
    if (params.render.rendering == Rendering::kSignal) {
      for (int index = 0; index < count; index += kLanes)
        runs.set(index, unclipped_signal(params.decode, runs.get(index)));
      return;
    }
    decode_runs(params.decode, tables_.transfer, count, runs, keys_);
    if (params.render.local_contrast) expand_guide(x, frame_y, count);
    if (params.render.rendering == Rendering::kCurve && !params.render.grades) {
      render_curve(count, runs);
      return;
    }
    for (int index = 0; index < count; index += kLanes) {
      const Triple<Floats> light = runs.get(index);
      Triple<Floats> rgb = render(params, tables_, light, GuideAt{kept_.at(index), offset_stops_.at(index)});
      if (params.render.grades) {
        rgb = grade(params, tables_, light, rgb, lane_numbers() + Floats(static_cast<float>(x + index)));
      }
      runs.set(index, rgb);
    }
  }

 private:
  // The steps of render(), each in a loop of its own. The processor overlaps the iterations of a short loop, but in
  // one long loop it would wait out the whole chain for each vector.
  void render_curve(int count, RunBuffers& runs) {
    const PixelParams params = plan_.pixel;
    const Tables tables = tables_;
    for (int index = 0; index < count; index += kLanes) {
      const Triple<Floats> light = runs.get(index);
      store(level_of(params.decode, light), levels_.at(index));
      runs.set(index, transform(params.render.to_output, light));
    }
    RunBuffer& keys = keys_.components[0];
    for (int index = 0; index < count; index += kLanes) {
      const Floats position = axis_position(tables.axis, load(levels_.at(index)));
      store(position, positions_.at(index));
      store(node_key(position), keys.at(index));
    }
    for (int index = 0; index < count; index += kLanes) {
      store(saturate(interpolate_keyed(tables.curve, keys.at(index), load(positions_.at(index)))),
            luminances_.at(index));
    }
    for (int index = 0; params.render.local_contrast && index < count; index += kLanes) {
      store(local_tone(params.render, tables, load(levels_.at(index)), load(positions_.at(index)),
                       load(luminances_.at(index)), GuideAt{kept_.at(index), offset_stops_.at(index)}()),
            luminances_.at(index));
    }
    for (int index = 0; index < count; index += kLanes) {
      runs.set(index, fit_color(params.render, tables, runs.get(index), load(levels_.at(index)),
                                load(positions_.at(index)), load(luminances_.at(index))));
    }
    for (int index = 0; index < count; index += kLanes) runs.set(index, encode(params.encode, runs.get(index)));
  }

  // Between the centres of two cells the guide is a straight line.
  void expand_guide(int x, int frame_y, int count) {
    const GridAxis& across = plan_.sample_grid.across;
    const float place_y = plan_.sample_grid.down.guide_place(frame_y);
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
  RunBuffers keys_;
  RunBuffer levels_;
  RunBuffer positions_;
  RunBuffer luminances_;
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
      for (int x = 0; x < to.width; x += kRunPixels)
        copy_run(field, index, x, y, std::min(kRunPixels, to.width - x), buffer);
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
        shader.shade(x, field.first_row + ((y + row) * field.row_step), count, pair.at(row));
        writer.write_row(x, y + row, count, pair.at(row));
      }
      writer.finish_pair(x, y, count, pair[0], pair.at(pair_rows - 1));
    }
  }
}

void remap_rows(const FramePlan& plan, const FieldPlan& field, const ToneTables& tables, const Line* transfer,
                const GuideGrid& guide, Rows rows) {
  RunShader shader(plan,
                   {transfer, tables.curve.data(), tables.detail.data(), tables.bin_codes.data(), tables.axis,
                    tables.bins, tables.whitening, tables.veil_level},
                   guide);
  PixelWriter writer(field, plan.pixel.encode);
  with_reader(field.source, plan.pixel.decode,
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

void remap(const FramePlan& plan, const FieldPlan& field, const ToneTables& tables, const Line* transfer,
           const GuideGrid& guide, Rows rows) {
  HWY_DYNAMIC_DISPATCH(remap_rows)(plan, field, tables, transfer, guide, rows);
}

}  // namespace tonemap::cpu
#endif

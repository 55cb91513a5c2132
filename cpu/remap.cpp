// Reads a field, renders it and writes it.
#include "cpu/stages.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/remap.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include "cpu/decode-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tonemap::cpu::HWY_NAMESPACE {
namespace {

struct GuideAt {
  const float* kept;
  const float* offset_stops;

  HWY_INLINE Guide<Floats> operator()() const { return {load(kept), load(offset_stops)}; }
};

class Remapper {
 public:
  Remapper(const FramePlan& plan, const FieldPlan& field, const Tables& tables, const GuideGrid& guide)
      : plan_(plan), field_(field), target_(field.target), tables_(tables), guide_(guide), reader_(field.source) {}

  // Rows y and y + 1, which share a row of 4:2:0 chroma.
  void remap_pair(int x, int y, int count) {
    const int rows = std::min(2, target_.height() - y);
    for (int row = 0; row < rows; ++row) {
      RunBuffers& runs = runs_.at(row);
      render_run(x, y + row, count, runs);
      const int full_size = target_.chroma_shift_x == 0 ? target_.color_components() : 1;
      for (int index = 0; index < full_size; ++index) {
        write_run(target_.components.at(index), x, y + row, count, runs.components.at(index).at(0));
      }
      if (target_.chroma_shift_x != 0 && target_.chroma_shift_y == 0) write_chroma(x, y + row, count, runs, runs);
      if (target_.components[3].plane != nullptr) copy_run(3, x, y + row, count);
    }
    if (target_.chroma_shift_y != 0 && y / 2 < target_.components[1].height) {
      write_chroma(x, y / 2, count, runs_[0], runs_.at(rows - 1));
    }
  }

  void copy_pair(int x, int y, int count) {
    for (int index = 0; index < 4; ++index) {
      const Component& to = target_.components.at(index);
      const int shift_x = index == 0 ? 0 : target_.chroma_shift_x;
      const int shift_y = index == 0 ? 0 : target_.chroma_shift_y;
      for (int row = y >> shift_y; row < std::min((y + 2) >> shift_y, to.height); ++row) {
        copy_run(index, x >> shift_x, row, ceil_div(count, 1 << shift_x));
      }
    }
  }

 private:
  void render_run(int x, int y, int count, RunBuffers& runs) {
    const PixelParams params = plan_.pixel;
    reader_.read(x, y, count, runs);
    if (params.render.rendering == Rendering::kSignal) {
      for (int index = 0; index < count; index += kLanes) {
        const Triple<Floats> rgb = unclipped_signal(params.decode, runs.get(index));
        runs.set(index, target_.family == Family::kRgb ? rgb : rgb_to_yuv(params.encode, rgb));
      }
      return;
    }
    decode_runs(params.decode, tables_.transfer, count, runs, keys_);
    if (params.render.local_contrast) expand_guide(x, field_.first_row + (y * field_.row_step), count);
    if (params.render.rendering == Rendering::kCurve && !plan_.grades) {
      render_curve(count, runs);
      return;
    }
    for (int index = 0; index < count; index += kLanes) {
      const Triple<Floats> light = runs.get(index);
      Triple<Floats> rgb = render(params, tables_, light, GuideAt{kept_.at(index), offset_stops_.at(index)});
      if (plan_.grades) {
        rgb = grade(params, tables_, light, rgb, lane_numbers() + Floats(static_cast<float>(x + index)));
      }
      runs.set(index, target_.family == Family::kRgb ? rgb : rgb_to_yuv(params.encode, rgb));
    }
  }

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
    for (int index = 0; target_.family != Family::kRgb && index < count; index += kLanes) {
      runs.set(index, rgb_to_yuv(params.encode, runs.get(index)));
    }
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

  // Each chroma sample is the block of pixels interpolated to where it lies.
  void write_chroma(int x, int chroma_y, int count, RunBuffers& upper, RunBuffers& lower) {
    const Floats phase_x(target_.chroma_phase_x);
    const Floats phase_y(target_.chroma_phase_y);
    const int samples = ceil_div(count, 2);
    for (int channel = 1; channel < 3; ++channel) {
      RunBuffer& first = upper.components.at(channel);
      RunBuffer& second = lower.components.at(channel);
      *first.at(count) = *first.at(count - 1);
      *second.at(count) = *second.at(count - 1);
      for (int index = 0; index < samples; index += kLanes) {
        Floats upper_left(0.0F);
        Floats upper_right(0.0F);
        Floats lower_left(0.0F);
        Floats lower_right(0.0F);
        hn::LoadInterleaved2(FloatTag(), first.at(2 * index), upper_left.raw, upper_right.raw);
        hn::LoadInterleaved2(FloatTag(), second.at(2 * index), lower_left.raw, lower_right.raw);
        store(blend(blend(upper_left, upper_right, phase_x), blend(lower_left, lower_right, phase_x), phase_y),
              spare_.at(index));
      }
      write_run(target_.components.at(channel), x / 2, chroma_y, samples, spare_.at(0));
    }
  }

  // What the input lacks can only be alpha, which is then opaque.
  void copy_run(int index, int x, int y, int count) {
    const Component& from = field_.source.components.at(index);
    if (from.plane == nullptr) {
      std::fill_n(spare_.at(0), count, 1.0F);
    } else {
      read_run(from, x, y, count, spare_.at(0));
    }
    if (field_.source.is_float()) std::ranges::transform(spare_.values, spare_.at(0), lanes::saturate);
    write_run(target_.components.at(index), x, y, count, spare_.at(0));
  }

  const FramePlan& plan_;
  const FieldPlan& field_;
  const Picture& target_;
  Tables tables_;
  const GuideGrid& guide_;
  PixelReader reader_;
  std::array<RunBuffers, 2> runs_;
  RunBuffers keys_;
  RunBuffer levels_;
  RunBuffer positions_;
  RunBuffer luminances_;
  RunBuffer kept_;
  RunBuffer offset_stops_;
  RunBuffer spare_;
};

void remap_rows(const FramePlan& plan, const FieldPlan& field, const ToneTables& tables, const Line* transfer,
                const GuideGrid& guide, Rows rows) {
  Remapper remapper(plan, field,
                    {transfer, tables.curve.data(), tables.detail.data(), tables.bin_codes.data(), tables.axis,
                     tables.bins, tables.whitening},
                    guide);
  const int width = field.target.width();
  for (int y = rows.begin; y < rows.end; y += 2) {
    for (int x = 0; x < width; x += kRunPixels) {
      if (plan.copies) {
        remapper.copy_pair(x, y, std::min(kRunPixels, width - x));
      } else {
        remapper.remap_pair(x, y, std::min(kRunPixels, width - x));
      }
    }
  }
}

}  // namespace
}  // namespace tonemap::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tonemap::cpu {

HWY_EXPORT(remap_rows);

void remap(const FramePlan& plan, const FieldPlan& field, const ToneTables& tables, const Line* transfer,
           const GuideGrid& guide, Rows rows) {
  HWY_DYNAMIC_DISPATCH(remap_rows)(plan, field, tables, transfer, guide, rows);
}

}  // namespace tonemap::cpu
#endif

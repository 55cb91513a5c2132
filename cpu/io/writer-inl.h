// Writes runs of R'G'B' in any layout. Included once per instruction set.
#if defined(TONEMAP_CPU_WRITER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TONEMAP_CPU_WRITER_INL_H
#undef TONEMAP_CPU_WRITER_INL_H
#else
#define TONEMAP_CPU_WRITER_INL_H
#endif

#include "core/post/filter_plan.h"
#include "cpu/io/rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tonemap::cpu::HWY_NAMESPACE {

// Copies a run of component `index`. Only alpha can be missing from the source, and it is then written as opaque.
inline void copy_run(const FieldPlan& field, int index, int x, int y, int count, RunBuffer& buffer) {
  const Component& from = field.source.components.at(index);
  if (from.plane == nullptr) {
    std::fill_n(buffer.at(0), count, 1.0F);
  } else {
    read_run(from, x, y, count, buffer.at(0));
  }
  if (field.source.is_float()) std::ranges::transform(buffer.values, buffer.at(0), lanes::saturate);
  write_run(field.target.components.at(index), x, y, count, buffer.at(0));
}

class PixelWriter {
 public:
  PixelWriter(const FieldPlan& field, const EncodeParams& encode)
      : field_(field), target_(field.target), encode_(encode) {}

  // Writes one row of a run. The buffers are converted in place to the output's components.
  void write_row(int x, int y, int count, RunBuffers& runs) {
    const EncodeParams encode = encode_;
    for (int index = 0; target_.family != Family::kRgb && index < count; index += kLanes) {
      runs.set(index, rgb_to_yuv(encode, runs.get(index)));
    }
    const int full_size = target_.chroma_shift_x == 0 ? target_.color_components() : 1;
    for (int index = 0; index < full_size; ++index) {
      write_run(target_.components.at(index), x, y, count, runs.components.at(index).at(0));
    }
    if (target_.chroma_shift_x != 0 && target_.chroma_shift_y == 0) write_chroma(x, y, count, runs, runs);
  }

  // Writes the source's alpha or padding, if the target has room for it.
  void copy_fourth(int x, int y, int count) {
    if (target_.components[3].plane != nullptr) copy_run(field_, 3, x, y, count, spare_);
  }

  // Writes the 4:2:0 chroma that rows y and y + 1 share, after both have been written.
  void finish_pair(int x, int y, int count, RunBuffers& upper, RunBuffers& lower) {
    if (target_.chroma_shift_y != 0 && y / 2 < target_.components[1].height) {
      write_chroma(x, y / 2, count, upper, lower);
    }
  }

 private:
  // Downsamples chroma by interpolating each block of pixels at the chroma sample's position.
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
        const Floats right = blend(upper_right, lower_right, phase_y);
        store(blend(blend(upper_left, lower_left, phase_y), right, phase_x), spare_.at(index));
        store(right, between_.at(index + 1));
      }
      if (target_.smooths_chroma) {
        // 4:2:2 has a run of each of two rows under way.
        float& left = left_chroma_.at(channel).at(chroma_y % 2);
        smooth(x == 0, samples, left);
      }
      write_run(target_.components.at(channel), x / 2, chroma_y, samples, spare_.at(0));
    }
  }

  // Mixes each co-sited sample with the pixels beside it. `left` carries the last pixel of a run to the next.
  void smooth(bool starts_row, int samples, float& left) {
    *between_.at(0) = starts_row ? *between_.at(1) : left;
    left = *between_.at(samples);
    for (int index = 0; index < samples; index += kLanes) {
      const Floats beside = load(between_.at(index)) + load(between_.at(index + 1));
      store(mul_add(beside, Floats(0.25F), load(spare_.at(index)) * Floats(0.5F)), spare_.at(index));
    }
  }

  const FieldPlan& field_;
  const Picture& target_;
  const EncodeParams& encode_;
  RunBuffer spare_;
  RunBuffer between_;  // the chroma of the pixels between co-sited samples, starting before the first
  std::array<std::array<float, 2>, 3> left_chroma_{};
};

}  // namespace tonemap::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

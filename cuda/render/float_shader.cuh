// shade() on a thread's run of pixels, with its tables in shared memory.
#pragma once

#include "cuda/halves.cuh"
#include "cuda/render/tables.cuh"

namespace tonemap::cuda {

// The GPU's implementation of the Run that shade() works on: one thread's pixels in one row.
template <int kCount>
class ThreadRun {
 public:
  __device__ __forceinline__ ThreadRun(const Pixels<kCount>& values, const GuidePlaces& places, const GuideGrid& grid,
                                       int x, int y)
      : places_(places), grid_(grid), x_(x), y_(y) {
    each_at(
        [&](Pixel& pixel, int lane) { pixel.signal = {values.first[lane], values.second[lane], values.third[lane]}; });
  }

  template <class Body>
  __device__ __forceinline__ void each(Body body) {
    each_at([&](Pixel& pixel, int) { body(pixel); });
  }

  __device__ __forceinline__ void find_guide(bool is_scaled) {
    const auto guide =
        is_scaled ? scaled_guide_of<kCount>(places_, grid_, x_, y_) : guide_of<kCount>(places_, grid_, x_, y_);
    each_at([&](Pixel& pixel, int lane) { pixel.guide = {guide.kept[lane], guide.offset_stops[lane]}; });
  }

  __device__ __forceinline__ void find_sides(const SplitLine& line) {
    each_at(
        [&](Pixel& pixel, int lane) { pixel.side = line.at(x_ + lane, places_.first_row + (y_ * places_.row_step)); });
  }

  __device__ __forceinline__ Pixels<kCount> colors() {
    Pixels<kCount> rgb;
    each_at([&](Pixel& pixel, int lane) {
      rgb.first[lane] = pixel.color.first;
      rgb.second[lane] = pixel.color.second;
      rgb.third[lane] = pixel.color.third;
    });
    return rgb;
  }

 private:
  using Pixel = lanes::Shading<float>;

  template <class Body>
  __device__ __forceinline__ void each_at(Body body) {
#pragma unroll
    for (int lane = 0; lane < kCount; ++lane) body(pixels_[lane], lane);
  }

  std::array<Pixel, kCount> pixels_;
  const GuidePlaces& places_;
  const GuideGrid& grid_;
  int x_;
  int y_;
};

// A shader that always takes the steps in kAlways, and optionally those in kMaybe.
template <Steps kAlways, Steps kMaybe = 0>
class Shader {
  // A table that no step may need takes next to no room.
  template <Steps kStep, class T>
  using IfNeeded = std::conditional_t<((kAlways | kMaybe) & kStep) != 0, T, Table<typename T::value_type, 4>>;

 public:
  // What half_light() gives for the light of white. Halves lose precision below 2^-14.
  static constexpr float kHalfWhite = 0x1p14F;

  struct Params {
    Params(const FramePlan& plan, const FieldPlan& field)
        : pixel(plan.render.pixel),
          levels(plan.analysis.setup.levels),
          guide(plan.render.guide, field),
          setup_on_device(plan.analysis.finds_setup()) {}

    PixelParams pixel;
    SensorLevels levels;
    GuidePlaces guide;
    bool setup_on_device;
  };

  struct Shared {
    IfNeeded<step::kTransfer, LineTable> transfer;
    IfNeeded<step::kCurve, LineTable> curve;
    IfNeeded<step::kLocal, decltype(ToneTables::detail)> detail;
    IfNeeded<step::kEqualize, decltype(ToneTables::bin_codes)> bin_codes;
  };

  static Fit fits(const Queue& /*queue*/, const FramePlan& plan, int run_width) {
    const PixelParams& pixel = plan.render.pixel;
    const bool cells_fit = (pixel.steps & (step::kLocal | step::kScaledGuide)) != step::kLocal ||
                           plan.analysis.sample_grid.across.cell_pixels() >= run_width;
    return needs((pixel.steps & ~kMaybe) == kAlways, Obstacle::kSettings) & needs(cells_fit, Obstacle::kSmallCells);
  }

  // Leaves the tables in device memory. The analysis must have finished.
  __device__ __forceinline__ Shader(const Params& params, const DeviceState& state)
      : params_(params),
        grid_(state.guide),
        tables_(tables_in(state, known(params.pixel.steps))),
        steps_(known(needed_steps(known(params.pixel.steps), tables_.axis, tables_.bins))) {
    if (!params.setup_on_device) tables_.levels = params.levels;
  }

  // Calls `await()`, which waits for the analysis, and brings the tables into shared memory. The block synchronises.
  template <int kThreads, class Await>
  __device__ __forceinline__ static Shader load(const Params& params, const DeviceState& state, Shared& shared,
                                                Await await) {
    const Steps steps = known(params.pixel.steps);
    const auto fetch = [&]<class Own, class Whole>(Steps step, Own& own, const Whole& whole) {
      if constexpr (std::is_same_v<Own, Whole>) {
        if (steps & step) block_copy<kThreads>(own, whole);
      }
    };
    fetch(step::kTransfer, shared.transfer, state.transfer);
    await();
    fetch(step::kEqualize, shared.bin_codes, state.tables.bin_codes);
    fetch(step::kCurve, shared.curve, state.tables.curve);
    fetch(step::kLocal, shared.detail, state.tables.detail);
    Shader shader(params, state);
    shader.tables_.transfer = shared.transfer.data();
    shader.tables_.curve = shared.curve.data();
    shader.tables_.detail = shared.detail.data();
    shader.tables_.bin_codes = shared.bin_codes.data();
    __syncthreads();
    return shader;
  }

  template <class Reader>
  __device__ __forceinline__ Reader read(const Reader::Source& source, int x, int y) const {
    return Reader(source, params_.pixel.decode, tables_.levels, x, y);
  }

  // The colours of a reader's values. `x` and `y` say where they start in the field.
  template <int kCount>
  __device__ __forceinline__ Pixels<kCount> colors(const Pixels<kCount>& values, int x, int y) const {
    ThreadRun<kCount> run(values, params_.guide, grid_, x, y);
    lanes::shade(run, steps_, params_.pixel, tables_);
    return run.colors();
  }

  // Like colors(), for steps that end in display light.
  template <int kCount>
  __device__ __forceinline__ HalfPixels<kCount> half_light(const Pixels<kCount>& values, int x, int y) const {
    const Pixels<kCount> light = colors(values, x, y);
    HalfPixels<kCount> packed;
#pragma unroll
    for (int lane = 0; lane < kCount; lane += 2) {
      const auto pair = [&](const Floats<kCount>& run) {
        return Halves(run[lane] * kHalfWhite, run[lane + 1] * kHalfWhite);
      };
      packed[lane / 2] = {pair(light.first), pair(light.second), pair(light.third)};
    }
    return packed;
  }

 private:
  __device__ __forceinline__ static Steps known(Steps steps) { return kAlways | (steps & kMaybe); }

  const Params& params_;
  const GuideGrid& grid_;
  lanes::Tables tables_;
  Steps steps_;
};

}  // namespace tonemap::cuda

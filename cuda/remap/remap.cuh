// Reads a field once, shades it and writes it once. A kernel is a reader, a shader and a writer.
#pragma once

#include "cuda/io/aligned_plane.cuh"
#include "cuda/kernels/frame_walk.cuh"
#include "cuda/remap/shaders.cuh"

namespace tonemap::cuda {

template <class Reader, class Writer>
struct RemapParams {
  Reader::Source source;
  Writer::Target target;
  PixelParams pixel;
  SensorLevels levels;
  GuidePlaces guide;
  Strip strip;
  bool setup_on_device;
  bool overlaps_main_remap;
};

// One block runs on each multiprocessor. kThreads is the most threads that leave each enough registers.
template <class Reader, class Shader, class Writer, int kThreads>
__global__ __launch_bounds__(kThreads, 1) void remap(const TONEMAP_GRID_CONSTANT RemapParams<Reader, Writer> params,
                                                     const DeviceState* state) {
  static_assert(Reader::kWidth == Writer::kWidth);
  __shared__ typename Writer::Shared shared;
  prefetch_parameters(params);
  const auto& target = Writer::prepare(params.target, shared);
  const FrameWalk<Reader::kWidth> walk(params.strip);
  const auto prefetch = [&](Point at) {
    if (walk.holds(at)) Reader::prefetch(params.source, at.x, at.y);
  };
  prefetch(walk.first());
  // The kernel for the last columns only starts once the main remap has waited for the analysis, so it can put off its
  // own wait to its end. That wait keeps it from finishing first, which orders all later work after both kernels.
  const bool overlaps_main_remap = !Reader::kIsAligned && params.overlaps_main_remap;
  // The main remap's wait made earlier writes visible only to itself. The fence does the same for this kernel.
  if (overlaps_main_remap) __threadfence();
  lanes::Tables tables = fetch_tables<kThreads>(Shader::known(params.pixel.steps), *state, !overlaps_main_remap);
  if (!params.setup_on_device) tables.levels = params.levels;
  const Steps steps = Shader::known(needed_steps(Shader::known(params.pixel.steps), tables.axis, tables.bins));

  for (Point at = walk.first(); walk.holds(at); at = walk.after(at)) {
    const auto [x, y] = at;
    __builtin_assume(x >= 0 && y >= 0);
    Reader reader(params.source, params.pixel.decode, tables.levels, x, y);
    prefetch(walk.after(at));
    Writer writer(target, shared, x, y);
    [[maybe_unused]] constexpr int kUnrolledRows = Reader::kUnrolledRows;
#pragma unroll kUnrolledRows
    for (int row = 0; row < 2; ++row) {
      if (!Reader::kIsAligned && y + row == params.strip.height) break;
      ThreadRun<Reader::kWidth> run(reader.row(row), params.guide, state->guide, x, y + row);
      lanes::shade(run, steps, params.pixel, tables);
      writer.write_row(row, run.colors());
    }
  }
  if (overlaps_main_remap) wait_for_previous_kernel();
}

struct Remap {
  Queue queue;
  const FramePlan& plan;
  const FieldPlan& field;
  const DeviceState* state;
  Strip strip;
  bool overlaps_main_remap = false;  // it draws the last columns while the main remap is still running

  // Launches this kernel and returns true, unless its reader, shader or writer does not fit the frame.
  template <class Reader, class Shader, class Writer, int kThreads = 512>
  bool launch_with(const char* name) const {
    const bool cells_fit =
        !plan.render.pixel.render.local_contrast || plan.analysis.sample_grid.across.cell_pixels() >= Reader::kWidth;
    if (!Shader::fits(plan.render.pixel.steps) || !Reader::fits(field.source) ||
        !Writer::fits(field, plan.render.pixel) || !cells_fit) {
      return false;
    }
    const RemapParams<Reader, Writer> params{typename Reader::Source(field.source),
                                             {field, plan.render.pixel.encode},
                                             plan.render.pixel,
                                             plan.analysis.setup.levels,
                                             {plan.analysis.sample_grid, field, plan.render.window.x},
                                             strip,
                                             plan.analysis.finds_setup(),
                                             overlaps_main_remap};
    launch(queue, name, remap<Reader, Shader, Writer, kThreads>, resident_blocks(queue, strip, Reader::kWidth, 1),
           kThreads, params, state);
    return true;
  }

  // These try the quick kernels on a strip of whole vectors. Each returns false if none of its kernels fits.
  bool launch_420() const;
  bool launch_vectors() const;
  bool launch_cameras() const;
};

}  // namespace tonemap::cuda

// Reads a field once, shades it and writes it once. A kernel is a reader, a shader and a writer.
#pragma once

#include "cuda/frame_walk.cuh"
#include "cuda/io/aligned_plane.cuh"
#include "cuda/render/shaders.cuh"

namespace tonemap::cuda {

template <class Reader, class Shader, class Writer>
struct RemapParams {
  Reader::Source source;
  Writer::Target target;
  Shader::Params shader;
  Strip strip;
  bool overlaps_main_remap;
  // Each run needs the pixel before it. The first lane of each warp then only shades for the second, and so does the
  // first run of a strip that starts inside the row.
  bool smooths_chroma;
};

// Returns the row to read. The run that only supplies a left neighbour to the frame's first run lies above row 0, so it
// is clamped.
template <class Reader>
__device__ __forceinline__ int row_of(Point at) {
  return Reader::kMayHaveFullChroma ? max(at.y, 0) : at.y;
}

// Whether a run is shaded only to give the next one its left neighbour.
__device__ __forceinline__ bool is_leading_run(const Strip& strip, int x) {
  return thread_index() % kWarpSize == 0 || (x == strip.begin && x > 0);
}

// One block runs on each multiprocessor. kThreads is the most threads that leave each enough registers.
template <class Reader, class Shader, class Writer, int kThreads>
__device__ __forceinline__ void remap(const RemapParams<Reader, Shader, Writer>& params, const DeviceState* state) {
  static_assert(Reader::kWidth == Writer::kWidth);
  __shared__ typename Writer::Shared writer_shared;
  __shared__ typename Shader::Shared shader_shared;
  prefetch_parameters(params);
  const auto& target = Writer::prepare(params.target, writer_shared);
  const bool smooths = Reader::kMayHaveFullChroma && params.smooths_chroma;
  const FrameWalk<Reader::kWidth> walk(params.strip, smooths ? 1 : 0);
  const auto prefetch = [&](Point at) {
    if (walk.holds(at)) Reader::prefetch(params.source, at.x, row_of<Reader>(at));
  };
  prefetch(walk.first());
  // The kernel for the last columns only starts once the main remap has waited for the analysis, so it can put off its
  // own wait to its end. That wait keeps it from finishing first, which orders all later work after both kernels.
  const bool overlaps_main_remap = !Reader::kIsAligned && params.overlaps_main_remap;
  // The main remap's wait made earlier writes visible only to itself. The fence does the same for this kernel.
  if (overlaps_main_remap) __threadfence();
  const Shader shader = Shader::template load<kThreads>(params.shader, *state, shader_shared, [&] {
    if (!overlaps_main_remap) wait_for_previous_kernel();
  });

  unsigned working_lanes = kWholeWarp;
  for (Point at = walk.first();; at = walk.after(at)) {
    if (smooths) working_lanes = __ballot_sync(working_lanes, walk.holds(at));
    if (!walk.holds(at)) break;
    const int x = at.x;
    const int y = row_of<Reader>(at);
    __builtin_assume(x >= 0 && y >= 0);
    auto reader = shader.template read<Reader>(params.source, x, y);
    prefetch(walk.after(at));
    const bool only_leads = smooths && is_leading_run(params.strip, x);
    Writer writer(target, writer_shared, x, y);
    [[maybe_unused]] constexpr int kUnrolledRows = Reader::kUnrolledRows;
#pragma unroll kUnrolledRows
    for (int row = 0; row < 2; ++row) {
      const Pixels<Reader::kWidth> colors = shader.colors(reader.row(row), x, y + row);
      const Color left = smooths ? left_neighbour(working_lanes, colors) : Color{};
      if (!only_leads) writer.write_row(row, colors, left);
    }
  }
  if (overlaps_main_remap) wait_for_previous_kernel();
}

template <class Reader, class Shader, class Writer, int kOwnThreads>
struct RemapWork {
  static constexpr int kThreads = kOwnThreads;
  static constexpr int kBlocks = 1;
  // This comes first. Behind `params`, it makes nvcc 13.0 hold the parameters in registers, and spill others.
  const DeviceState* state;
  RemapParams<Reader, Shader, Writer> params;

  __device__ __forceinline__ void operator()() const { remap<Reader, Shader, Writer, kThreads>(params, state); }

  static void share(const Queue& queue, std::span<RemapWork> frames, LaunchShape& shape) {
    shape.blocks.x = std::min<unsigned>(shape.blocks.x, multiprocessors_for_each(queue, frames.size()));
  }
};

struct Remap {
  Queue queue;
  const FramePlan& plan;
  const FieldPlan& field;
  const DeviceState* state;
  Strip strip;
  bool overlaps_main_remap = false;  // it draws the last columns while the main remap is still running
};

// A row of a table of kernels.
struct RemapKernel {
  const char* name;
  Fit (*fits)(const Remap& job);
  void (*launch)(const Remap& job, const char* name);
};

template <class Reader, class Shader, class Writer, int kThreads = 512>
constexpr RemapKernel remap_kernel(const char* name) {
  const auto fits = [](const Remap& job) {
    const Fit shader = Shader::fits(job.queue, job.plan, Reader::kWidth);
    // Most kernels fail on their steps, which is the quickest check.
    if (shader.obstacle == Obstacle::kSettings) return shader;
    return shader & Reader::fits(job.field.source) & Writer::fits(job.field, job.plan.render.pixel);
  };
  const auto start = [](const Remap& job, const char* own_name) {
    const FieldPlan& field = job.field;
    const RemapParams<Reader, Shader, Writer> params{typename Reader::Source(field.source),
                                                     {field, job.plan.render.pixel.encode},
                                                     {job.plan, field},
                                                     job.strip,
                                                     job.overlaps_main_remap,
                                                     field.target.smooths_chroma};
    const dim3 blocks(resident_blocks(job.queue, job.strip, Reader::kWidth, 1));
    launch_work(job.queue, own_name, RemapWork<Reader, Shader, Writer, kThreads>{job.state, params}, {blocks, kThreads},
                {job.strip.end - job.strip.begin, job.strip.height});
  };
  return {name, fits, start};
}

}  // namespace tonemap::cuda

// The CUDA engine's stages. A launcher only queues kernels: the caller owns the stream and all memory.
#pragma once

#include <cuda_runtime_api.h>

#include "core/analysis/equalize.h"
#include "core/analysis/guided_filter.h"
#include "core/plan/frame_path.h"
#include "core/plan/frame_plan.h"
#include "core/sensor/sensor_range.h"

namespace tonemap::cuda {

// All the state that the stages keep on the device. It starts zeroed, except for the two EOTF tables.
struct DeviceState {
  LineTable transfer;
  LineTable output_transfer;
  ToneTables tables;
  Measurements measured;
  EqualizeHistogram equalize;
  FrameSetup setup;
  SceneMemory memory;
  SceneSummary summary;
  CellGrid cells;
  GuideGrid guide;
  CountSamples counts;
  ChromaHistogram chroma;
  SensorMemory sensor;
  DolbyTables dolby;
};

struct CodeWeights;
struct ScaleScratch;

struct Queue {
  cudaStream_t stream;
  int multiprocessors;
  bool overlaps_launches;  // programmatic dependent launch is available
  bool has_quick_halves;   // half floats have all their instructions, tensor cores included, as from Ampere on
  int block_shared_bytes;  // the most shared memory that a block can ask for
  bool uses_quick_paths;   // see StreamConfig
  FramePath* path;         // each launch adds its kernel's name, unless this is null
  SharedLaunches* shared;  // holds the launches back while the frame is part of a batch
};

// The multiprocessors for a render whose blocks each fill one. With overlapping launches, a block on the multiprocessor
// that builds the curve could only start when that is done, and the whole frame would wait for it.
inline int render_multiprocessors(const Queue& queue, const FramePlan& plan) {
  const bool spares_one = queue.overlaps_launches && plan.analysis.extent != Analysis::kNone;
  return std::max(queue.multiprocessors - (spares_one ? 1 : 0), 1);
}

// The multiprocessors that each frame of such a render gets in a shared launch.
inline int multiprocessors_for_each(const Queue& queue, std::size_t frames) {
  return std::max(queue.multiprocessors / static_cast<int>(frames), 1);
}

// Describes the device of the current context. Throws if this build has no code for it.
Queue describe_device();

void launch_find_stripes(const Queue& queue, const CleanPlan& plan);
void launch_repair(const Queue& queue, const CleanPlan& plan);
void launch_measure_noise(const Queue& queue, const CleanPlan& plan);
void launch_denoise(const Queue& queue, const CleanPlan& plan);
void launch_correct_vignetting(const Queue& queue, const VignettingPlan& plan, const AnalysisPlan& analysis,
                               const DeviceState* state);

void launch_count_samples(const Queue& queue, const AnalysisPlan& plan, DeviceState* state);
void launch_find_range(const Queue& queue, const AnalysisPlan& plan, DeviceState* state);
void launch_count_chroma(const Queue& queue, const AnalysisPlan& plan, DeviceState* state);
void launch_find_gains(const Queue& queue, const AnalysisPlan& plan, DeviceState* state);
void launch_measure(const Queue& queue, const AnalysisPlan& plan, DeviceState* state);
void launch_adapt(const Queue& queue, const AnalysisPlan& plan, DeviceState* state);

void launch_equalize_pass(const Queue& queue, const AnalysisPlan& plan, const Field& field, EqualizePass pass,
                          DeviceState* state);
void launch_scan_bins(const Queue& queue, int bins, DeviceState* state);

void launch_remap(const Queue& queue, const FramePlan& plan, const FieldPlan& field, const DeviceState* state);
void launch_scale(const Queue& queue, const FramePlan& plan, const FieldPlan& field, const LightResampling& resampling,
                  const DeviceState* state, ScaleScratch& scratch);
void launch_resample(const Queue& queue, const CodeResampling& plan, CodeWeights& weights);
void launch_place(const Queue& queue, const PlacePlan& plan);
void launch_warp(const Queue& queue, const WarpPlan& plan);
void launch_copy(const Queue& queue, const FieldPlan& field);
void launch_filter(const Queue& queue, const FilterPass& pass);
// The part of launch_filter() for the usual unsharp mask. False if the pass is not of that kind.
bool launch_narrow_sharpen(const Queue& queue, const FilterPass& pass);

// `report` is pinned host memory, which the kernel writes directly.
void launch_inspect(const Queue& queue, const InspectParams& params, const DeviceState* state, Report* report);
void launch_draw_scope(const Queue& queue, const RenderPlan& plan, const DeviceState* state);

}  // namespace tonemap::cuda

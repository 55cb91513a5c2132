// Picks the quickest remap that fits, and holds the two that fit everything.
#include "cuda/io/any_writer.cuh"
#include "cuda/io/mosaic_reader.cuh"
#include "cuda/remap/remap.cuh"

namespace tonemap::cuda {

void launch_remap(const Queue& queue, const FramePlan& plan, const FieldPlan& field, const DeviceState* state) {
  const int width = field.target.width();
  Remap remap{queue, plan, field, state, {0, width - (width % kVectorPixels), field.target.height()}};
  const bool took_vectors =
      remap.strip.end > 0 && (remap.launch_420() || remap.launch_cameras() || remap.launch_vectors());
  remap.strip = {took_vectors ? remap.strip.end : 0, width, field.target.height()};
  if (remap.strip.begin == width) return;
  remap.launch_with<AnyMosaicReader, shaders::Any, AnyWriter<4>>() ||
      remap.launch_with<AnyReader, shaders::Any, AnyWriter<4>>();
}

}  // namespace tonemap::cuda

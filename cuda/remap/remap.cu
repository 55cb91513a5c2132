// Picks the quickest remap that fits, and holds the two that fit everything.
#include "cuda/io/any_writer.cuh"
#include "cuda/io/mosaic_reader.cuh"
#include "cuda/remap/remap.cuh"

namespace tonemap::cuda {

void launch_remap(const Queue& queue, const FramePlan& plan, const FieldPlan& field, const DeviceState* state) {
  const int width = field.target.width();
  const int height = field.target.height();
  const int vectors_end = width - (width % kVectorPixels);
  // The last columns are little work but a long wait, so they get a few multiprocessors and run beside the vectors.
  constexpr int kMultiprocessorsPerSpared = 32;
  const int spared =
      queue.overlaps_launches && vectors_end < width ? queue.multiprocessors / kMultiprocessorsPerSpared : 0;
  Remap remap{queue, plan, field, state, {0, vectors_end, height}};
  remap.queue.multiprocessors -= spared;
  const bool took_vectors = vectors_end > 0 && (remap.launch_420() || remap.launch_cameras() || remap.launch_vectors());
  remap.strip = {took_vectors ? vectors_end : 0, width, height};
  if (remap.strip.begin == width) return;
  remap.overlaps_main_remap = took_vectors && spared > 0;
  remap.queue.multiprocessors = remap.overlaps_main_remap ? spared : queue.multiprocessors;
  remap.launch_with<AnyMosaicReader, shaders::Any, AnyWriter<4>>() ||
      remap.launch_with<AnyReader, shaders::Any, AnyWriter<4>>();
}

}  // namespace tonemap::cuda

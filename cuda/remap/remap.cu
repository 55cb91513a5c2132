// Picks the quickest remap that fits, and holds the two that fit everything.
#include "cuda/io/any_writer.cuh"
#include "cuda/io/mosaic_reader.cuh"
#include "cuda/io/vector_reader.cuh"
#include "cuda/io/vector_writer.cuh"
#include "cuda/remap/remap.cuh"

namespace tonemap::cuda {
namespace {

const char* why_no_quick_remap(const Queue& queue, const FramePlan& plan, const FieldPlan& field) {
  const PixelParams& pixel = plan.render.pixel;
  if (!queue.uses_quick_paths) return "quick paths are turned off";
  if (field.target.width() < kVectorPixels) return "the frame is narrower than 8 pixels";
  if (field.target.height() % 2 != 0) return "the height is odd";
  if (!suits_vectors(field.source)) return "the input's rows do not start on multiples of 16 bytes";
  if (!suits_vectors(field.target)) return "the output's rows do not start on multiples of 16 bytes";
  if (pixel.render.local_contrast && plan.analysis.sample_grid.across.cell_pixels() < kVectorPixels) {
    return "local contrast needs a side of more than 480 pixels";
  }
  if (!VectorWriter::fits(field, pixel)) return "no quick kernel writes this output format";
  if (!VectorReader<Families::kAll>::fits(field.source) && !VectorMosaicReader::fits(field.source)) {
    return "no quick kernel reads this input format with these levels";
  }
  return "no quick kernel has this combination of settings";
}

}  // namespace

void launch_remap(const Queue& queue, const FramePlan& plan, const FieldPlan& field, const DeviceState* state) {
  const int width = field.target.width();
  const int height = field.target.height();
  const int vectors_end = width - (width % kVectorPixels);
  // The columns after the last whole vector are little work but have a long latency. They get a few multiprocessors of
  // their own, and overlap the main remap.
  constexpr int kMultiprocessorsPerSpared = 32;
  const int spared =
      queue.overlaps_launches && vectors_end < width ? queue.multiprocessors / kMultiprocessorsPerSpared : 0;
  Remap remap{queue, plan, field, state, {0, vectors_end, height}};
  remap.queue.multiprocessors = std::min(queue.multiprocessors - spared, render_multiprocessors(queue, plan));
  const bool took_vectors =
      queue.uses_quick_paths && vectors_end > 0 &&
      (remap.launch_halves() || remap.launch_420() || remap.launch_cameras() || remap.launch_vectors());
  if (!took_vectors && queue.path != nullptr) queue.path->why_general = why_no_quick_remap(queue, plan, field);
  remap.strip = {took_vectors ? vectors_end : 0, width, height};
  if (remap.strip.begin == width) return;
  if (took_vectors && field.target.smooths_chroma) remap.strip.begin -= AnyReader::kWidth;
  remap.overlaps_main_remap = took_vectors && spared > 0;
  remap.queue.multiprocessors = remap.overlaps_main_remap ? spared : queue.multiprocessors;
  remap.launch_with<AnyMosaicReader, shaders::Any, AnyWriter<4>>("remap") ||
      remap.launch_with<AnyReader, shaders::Any, AnyWriter<4>>("remap");
}

}  // namespace tonemap::cuda

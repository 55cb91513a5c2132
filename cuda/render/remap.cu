// The table of the remap's kernels, from which follow both the choice of one and the reason for it.
#include <algorithm>
#include <array>
#include <span>

#include "cuda/io/any_writer.cuh"
#include "cuda/io/float_writer.cuh"
#include "cuda/io/mosaic_reader.cuh"
#include "cuda/io/vector_reader.cuh"
#include "cuda/io/vector_writer.cuh"
#include "cuda/render/half_shader.cuh"
#include "cuda/render/remap.cuh"

namespace tonemap::cuda {
namespace {

using Words420 = AlignedReader<std::uint16_t, true>;
using Bytes420 = AlignedReader<std::uint8_t, true>;
using Yuv = VectorReader<Families::kYuv>;
using Rgb = VectorReader<Families::kRgb>;
using Grey = VectorReader<Families::kGrey>;
using AnyVectors = VectorReader<Families::kAll>;
using ToBytes420 = AlignedWriter<Target420::kBytes>;
using ToAny420 = AlignedWriter<Target420::kAny>;

// These draw whole vectors of pixels. The quickest come first.
constexpr std::array kQuickRemaps{
    remap_kernel<Words420, HalfShader<true>, ToBytes420, 1024>("remap/halves-420"),
    remap_kernel<Yuv, HalfShader<true>, VectorWriter, 1024>("remap/halves-yuv"),
    remap_kernel<Words420, HalfShader<true, true>, ToBytes420, 1024>("remap/halves-420-log"),
    remap_kernel<Yuv, HalfShader<true, true>, VectorWriter, 1024>("remap/halves-yuv-log"),
    remap_kernel<Words420, shaders::Pq, ToBytes420, 768>("remap/pq-420"),
    remap_kernel<Words420, shaders::Pq, ToAny420, 768>("remap/pq-420-any"),
    remap_kernel<Words420, shaders::Hlg, ToBytes420, 768>("remap/hlg-420"),
    remap_kernel<Words420, shaders::Log, ToAny420, 768>("remap/log-420"),
    remap_kernel<Words420, shaders::Dolby, ToBytes420, 768>("remap/dolby-5-420"),
    remap_kernel<Words420, shaders::DolbyPhone, ToBytes420>("remap/dolby-8-420"),
    remap_kernel<Words420, shaders::PqLocal, AlignedWriter<Target420::kByteChroma>>("remap/pq-local-420"),
    remap_kernel<Words420, shaders::PqCube, ToBytes420>("remap/pq-cube-420"),
    remap_kernel<Words420, shaders::PqEqualize, ToBytes420, 768>("remap/pq-equalize-420"),
    remap_kernel<Words420, shaders::PqToHdr, ToAny420, 768>("remap/pq-to-hdr-420"),
    remap_kernel<Yuv, shaders::Convert, VectorWriter, 1024>("remap/convert-yuv"),
    remap_kernel<Yuv, shaders::Convert, FloatWriter, 1024>("remap/convert-yuv-floats"),
    remap_kernel<Bytes420, shaders::Camera, ToAny420>("remap/sdr-420"),
    remap_kernel<Yuv, shaders::Camera, VectorWriter>("remap/sdr-yuv"),
    remap_kernel<Rgb, shaders::RgbCamera, VectorWriter>("remap/sdr-rgb"),
    remap_kernel<Grey, shaders::Thermal, VectorWriter, 768>("remap/thermal"),
    remap_kernel<Grey, shaders::Grey, VectorWriter, 768>("remap/grey"),
    remap_kernel<VectorMosaicReader, shaders::Mosaic, ToAny420>("remap/bayer-420"),
    remap_kernel<VectorMosaicReader, shaders::Mosaic, VectorWriter>("remap/bayer"),
    remap_kernel<Yuv, shaders::Hdr, VectorWriter, 768>("remap/hdr-yuv"),
    remap_kernel<Rgb, shaders::LinearRgb, VectorWriter>("remap/linear-rgb"),
    remap_kernel<AnyVectors, shaders::AnyColor, VectorWriter>("remap/color"),
    remap_kernel<Yuv, shaders::Hdr, FloatWriter>("remap/hdr-yuv-floats"),
    remap_kernel<AnyVectors, shaders::AnyColor, FloatWriter>("remap/color-floats"),
};

// Between them, these fit every frame.
constexpr std::array kGeneralRemaps{
    remap_kernel<AnyMosaicReader, shaders::Any, AnyWriter<4>>("remap"),
    remap_kernel<AnyReader, shaders::Any, AnyWriter<4>>("remap"),
};

// Launches the first kernel that fits. If none does, it returns the obstacle of the one that came nearest.
Fit launch_first(std::span<const RemapKernel> kernels, const Remap& job) {
  Obstacle nearest_miss = Obstacle::kSettings;
  for (const RemapKernel& kernel : kernels) {
    const Fit fit = kernel.fits(job);
    if (fit) {
      kernel.launch(job, kernel.name);
      return fit;
    }
    nearest_miss = std::max(nearest_miss, fit.obstacle);
  }
  return {nearest_miss};
}

}  // namespace

void launch_remap(const Queue& queue, const FramePlan& plan, const FieldPlan& field, const DeviceState* state) {
  const int width = field.target.width();
  const int height = field.target.height();
  const int vectors_end = width - (width % kVectorPixels);
  // The columns after the last whole vector are little work but have a long latency. They get a few multiprocessors of
  // their own, and overlap the main remap.
  constexpr int kMultiprocessorsPerSpared = 32;
  const int spared = queue.overlaps_launches && queue.shared == nullptr && vectors_end < width
                         ? queue.multiprocessors / kMultiprocessorsPerSpared
                         : 0;
  Remap remap{queue, plan, field, state, {0, vectors_end, height}};
  remap.queue.multiprocessors = std::min(queue.multiprocessors - spared, render_multiprocessors(queue, plan));
  Fit fit = needs(queue.uses_quick_paths, Obstacle::kTurnedOff) & needs(vectors_end > 0, Obstacle::kNarrow);
  if (fit) fit = launch_first(kQuickRemaps, remap);
  const bool took_vectors = static_cast<bool>(fit);
  if (queue.path != nullptr && !took_vectors) queue.path->why_general = text_of(fit.obstacle);

  remap.strip = {took_vectors ? vectors_end : 0, width, height};
  if (remap.strip.begin == width) return;
  if (took_vectors && field.target.smooths_chroma) remap.strip.begin -= AnyReader::kWidth;
  remap.overlaps_main_remap = took_vectors && spared > 0;
  remap.queue.multiprocessors = remap.overlaps_main_remap ? spared : queue.multiprocessors;
  launch_first(kGeneralRemaps, remap);
}

}  // namespace tonemap::cuda

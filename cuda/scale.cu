// Picks the quickest scaling kernel that fits.
#include "cuda/io/mosaic_reader.cuh"
#include "cuda/io/vector_reader.cuh"
#include "cuda/remap/half_shader.cuh"
#include "cuda/remap/shaders.cuh"
#include "cuda/scale/any_scale.cuh"
#include "cuda/scale/matrix_scale.cuh"

namespace tonemap::cuda {
namespace {

using namespace step;

// The shaders that end in display light.
using HdrLight = Shader<shaders::kVideo | kCurve, kFromHlg | kRollOff | kHighlights>;
using DolbyLight = Shader<kFromDolby | kTransfer | kCurve | kRollOff, kChromaMmr>;
using MosaicLight = Shader<kLinear | kCurve | kRollOff, kLocal>;
using ColorLight = Shader<0, ~(kMmr | kChromaMmr | kFromDolby | kGrade | kScaleCodes | (shaders::kOfGrey & ~kGrey))>;

bool launch_quick_scale(const MatrixScale& scale) {
  using Words = AlignedReader<std::uint16_t, false, true>;
  using Bytes = AlignedReader<std::uint8_t, false, true>;
  return scale.launch_with<Words, HalfShader<false>, 896>("scale/halves-420") ||
         scale.launch_with<Words, HdrLight, 768>("scale/hdr-420") ||
         scale.launch_with<Words, DolbyLight, 768>("scale/dolby-420") ||
         scale.launch_with<Bytes, ColorLight, 640>("scale/sdr-420") ||
         scale.launch_with<VectorMosaicReader, MosaicLight, 512>("scale/bayer") ||
         scale.launch_with<VectorReader<Families::kAll>, ColorLight, 640>("scale/color");
}

}  // namespace

void launch_scale(const Queue& queue, const FramePlan& plan, const FieldPlan& field, const Resampling& resampling,
                  const DeviceState* state) {
  const bool may_be_quick = queue.uses_quick_paths && queue.has_quick_halves && !resampling.has_alpha;
  if (may_be_quick && launch_quick_scale({queue, plan, field, resampling, state})) return;
  if (AnyMosaicReader::fits(field.source)) {
    launch_any_scale<AnyMosaicReader>(queue, plan, field, resampling, state);
  } else {
    launch_any_scale<AnyReader>(queue, plan, field, resampling, state);
  }
}

}  // namespace tonemap::cuda

// Picks the quickest scaling kernel that fits.
#include "cuda/io/mosaic_reader.cuh"
#include "cuda/io/vector_reader.cuh"
#include "cuda/render/half_shader.cuh"
#include "cuda/render/scale/any_scale.cuh"
#include "cuda/render/scale/matrix_scale.cuh"
#include "cuda/render/scale/patch_scale.cuh"
#include "cuda/render/shaders.cuh"

namespace tonemap::cuda {
namespace {

using namespace step;

// The shaders that end in display light.
using HdrLight = Shader<shaders::kVideo | kCurve, kFromHlg | kCameraGamut | kRollOff | kHighlights>;
using DolbyLight = Shader<kFromDolby | kTransfer | kCurve | kRollOff, kChromaMmr>;
using MosaicLight = Shader<kLinear | kCurve | kRollOff, kLocal>;
using ColorLight =
    Shader<0, ~(kMmr | kChromaMmr | kFromDolby | kGrade | kScaleCodes | kScaledGuide | (shaders::kOfGrey & ~kGrey))>;

struct TensorScale {
  const Queue& queue;
  const FramePlan& plan;
  const FieldPlan& field;
  const LightResampling& resampling;
  const DeviceState* state;
  ScaleScratch& scratch;

  // Launches a kernel with this reader and shader and returns true, unless they do not fit the frame, or no layout the
  // ratio. The numbers of threads are the most that leave each enough registers.
  template <class Reader, class Shader, int kPatchThreads, int kMatrixThreads>
  bool launch_with(const char* patch_name, const char* matrix_name) const {
    const bool has_whole_runs = field.source.width() % kVectorPixels == 0 || !Reader::kMayHaveFullChroma;
    return Shader::fits(queue, plan, kVectorPixels) && Reader::fits(field.source) && has_whole_runs &&
           (launch_patches<Reader, Shader, kPatchThreads>(patch_name) ||
            launch_matrices<Reader, Shader, kMatrixThreads>(matrix_name));
  }

  LightEncoding encoding(float half_white) const {
    return {1 / half_white, plan.render.pixel.scaled_encode, {field, plan.render.pixel.encode}};
  }

  template <class Reader, class Shader, int kThreads>
  bool launch_patches(const char* name) const {
    const std::optional<PatchLayout> layout = plan_patch_layout(resampling);
    if (!layout) return false;
    ScaleScratch::Weights& weights = scratch.weights.at(field.first_row);
    const PatchShares shares{*layout, reinterpret_cast<LeftMatrix*>(weights.matrices.get()),
                             reinterpret_cast<LightRun*>(scratch.light.get())};
    if (const std::array axes{resampling.across, resampling.down}; weights.made_for != axes) {
      launch_patch_weights(queue, shares);
      weights.made_for = axes;
    }
    const PatchParams<Reader, Shader> params{typename Reader::Source(field.source), {plan, field}, shares};
    const int blocks = std::min(layout->across.patches * layout->down.patches, render_multiprocessors(queue, plan));
    launch_work(queue, name, PatchScale<Reader, Shader, kThreads>{params, state}, {dim3(blocks), kThreads},
                {layout->across.patches, layout->down.patches});
    launch_encode_shares(queue, shares, encoding(Shader::kHalfWhite));
    return true;
  }

  template <class Reader, class Shader, int kThreads>
  bool launch_matrices(const char* name) const {
    using Work = MatrixScale<Reader, Shader, kThreads>;
    const PixelParams& pixel = plan.render.pixel;
    const bool writes_output = suits_tile_writer(field.target) && pixel.scaled_encode.transfer == Transfer::kGamma;
    const std::optional<MatrixLayout> layout = Work::layout_for(
        queue, resampling, writes_output && field.target.smooths_chroma, render_multiprocessors(queue, plan));
    if (!layout) return false;
    const ScaledLight light{writes_output ? nullptr : reinterpret_cast<LightRun*>(scratch.light.get()),
                            ceil_div(field.target.width(), kTileRunPixels)};
    const MatrixParams<Reader, Shader> params{typename Reader::Source(field.source),
                                              {plan, field},
                                              {{field, pixel.encode}, pixel.scaled_encode.inverse_gamma, light},
                                              resampling,
                                              *layout};
    const Work work{params, state};
    launch_work(queue, name, work, Work::shape_of(*layout), work.kind());
    if (!writes_output) launch_encode_light(queue, light, encoding(Shader::kHalfWhite));
    return true;
  }
};

bool launch_quick_scale(const TensorScale& scale) {
  using Words = AlignedReader<std::uint16_t, true, true>;
  return scale.launch_with<Words, HalfShader<false>, 896, 896>("reduce/halves-420", "scale/halves-420") ||
         scale.launch_with<Words, HdrLight, 640, 768>("reduce/hdr-420", "scale/hdr-420") ||
         scale.launch_with<Words, DolbyLight, 512, 640>("reduce/dolby-420", "scale/dolby-420") ||
         scale.launch_with<VectorMosaicReader, MosaicLight, 512, 512>("reduce/bayer", "scale/bayer") ||
         scale.launch_with<VectorReader<Families::kAll>, ColorLight, 512, 512>("reduce/color", "scale/color");
}

}  // namespace

void launch_scale(const Queue& queue, const FramePlan& plan, const FieldPlan& field, const LightResampling& resampling,
                  const DeviceState* state, ScaleScratch& scratch) {
  const bool may_be_quick = queue.uses_quick_paths && queue.has_quick_halves && !resampling.has_alpha;
  if (may_be_quick && launch_quick_scale({queue, plan, field, resampling, state, scratch})) return;
  if (AnyMosaicReader::fits(field.source)) {
    launch_any_scale<AnyMosaicReader>(queue, plan, field, resampling, state);
  } else {
    launch_any_scale<AnyReader>(queue, plan, field, resampling, state);
  }
}

}  // namespace tonemap::cuda

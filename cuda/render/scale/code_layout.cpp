#include "cuda/render/scale/code_layout.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace tonemap::cuda {
namespace {

// Enough for any crop and orientation, unless the ratio is extreme.
int matrices_for(const StreamConfig& config) {
  constexpr int kSpareMatrices = 32;
  const PixelFormat& pixels = *config.input.pixels;
  const int step = std::max({pixels.components[0].step, pixels.components[1].step, 2});
  const int inputs = (config.width * step) + config.height;
  const int outputs = std::max(config.output_size().width, config.output_size().height);
  return pixels.component_count() * ((((3 * inputs / 2) + (outputs * (step + 6))) / kMatrixSide) + kSpareMatrices);
}

bool suits_tensor_cores(const PlaneResampling& plane) {
  const Component& source = plane.source;
  const bool has_words = source.storage == Storage::kU8 || source.storage == Storage::kU16;
  const bool is_aligned = source.stride_bytes % kCodeLoadBytes == 0 && source.stride_bytes * source.height <= INT32_MAX;
  // Different warps write the components, so they cannot share a word.
  return has_words && is_aligned && plane.target.storage != Storage::kU32;
}

}  // namespace

CodeWeights::CodeWeights(const StreamConfig& config)
    : most_matrices(matrices_for(config)),
      matrices(allocate_device<std::uint8_t>(std::size_t{kFragmentBytes} * most_matrices)) {}

std::optional<CodeLayout> plan_code_layout(const CodeResampling& plan, int most_matrices) {
  if (!plan.is_coarse || plan.has_alpha) return std::nullopt;
  CodeLayout layout{};
  int matrices = 0;
  const auto place = [&](CodeDirection& direction) {
    const CodeAxis& axis = direction.axis;
    const auto span = static_cast<int>(std::ceil((kMatrixSide - 1) * axis.ratio())) + axis.most_taps();
    const int length = ((std::min(span, axis.inputs.length()) - 1) * direction.step) + direction.sample_bytes;
    direction.squares = ceil_div(length + direction.alignment - 1, kCodeSquareSide);
    direction.first_matrix = matrices;
    matrices += direction.matrices();
  };
  for (std::size_t index = 0; index < plan.planes.size(); ++index) {
    const PlaneResampling& plane = plan.planes.at(index);
    if (plane.target.plane == nullptr) continue;
    if (!suits_tensor_cores(plane)) return std::nullopt;
    const Component& source = plane.source;
    if (source.plane == nullptr) continue;
    const auto misalignment = static_cast<int>(reinterpret_cast<std::uintptr_t>(source.plane) % kCodeLoadBytes);
    place(layout.at(2 * index) = {plane.across, source.offset + misalignment, source.step, word_bytes(source.storage),
                                  kCodeLoadBytes});
    place(layout.at((2 * index) + 1) = {plane.down});
  }
  return matrices <= most_matrices ? std::optional(layout) : std::nullopt;
}

}  // namespace tonemap::cuda

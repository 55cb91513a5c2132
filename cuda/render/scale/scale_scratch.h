// The device memory that the scaling on tensor cores needs, for any crop and orientation of a stream.
#pragma once

#include <array>
#include <optional>

#include "cuda/render/scale/matrix_layout.h"
#include "cuda/render/scale/patch_layout.h"
#include "cuda/runtime/resources.h"

namespace tonemap::cuda {

inline constexpr int kTileRunPixels = 4;
inline constexpr std::size_t kLightRunBytes = std::size_t{3} * kTileRunPixels * sizeof(std::uint16_t);

struct ScaleScratch {
  // A field's weights for a reduction by patches. They last until its geometry changes.
  struct Weights {
    DeviceMemory<std::uint8_t> matrices;
    std::optional<std::array<LightAxis, 2>> made_for;
  };

  ScaleScratch(Size input, Size output) {
    const auto [across, down] = most_patches(input);
    const std::size_t share_runs = std::size_t{kMostShareRows} * (kMatrixSide / kTileRunPixels) * across * down;
    const std::size_t output_runs =
        static_cast<std::size_t>(ceil_div(output.width, kTileRunPixels)) * round_up(output.height, kTileRunPixels);
    light = allocate_device<std::uint8_t>(kLightRunBytes * std::max(share_runs, output_runs));
    for (Weights& field : weights) {
      field.matrices = allocate_device<std::uint8_t>(std::size_t{kFragmentBytes} * ((2 * across) + down));
    }
  }

  DeviceMemory<std::uint8_t> light;  // the shares of all patches, or else a whole output
  std::array<Weights, 2> weights;
};

}  // namespace tonemap::cuda

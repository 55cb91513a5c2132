// Routes a field through the filters: which planes go to scratch memory, and which pass writes the output.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/format/picture.h"
#include "core/post/code_resampling.h"
#include "core/post/convolution.h"
#include "core/settings/settings.h"
#include "core/settings/stream_config.h"

namespace tonemap {

// A progressive picture, or one field of an interlaced one, and where it lies in the frame.
struct Field {
  Picture source;
  int first_row;  // row y of the field is row first_row + y * row_step of the frame
  int row_step;
};

// Where in the drawing of a field its size changes.
enum class Scaling : std::uint8_t {
  kNone,
  kLight,       // display light is resampled as it is shaded
  kCodesFirst,  // the input's codes are resampled, and the remap reads the result
  kCodesOnly,   // like kCodesFirst, but nothing is left for the remap to do
  kCodesLast,   // the remap draws at the input's size, and its codes are resampled
};

// How a field is drawn: the remap, any scaling, and then any filter passes.
struct FieldPlan : Field {
  Picture target;  // where the remap writes; it is scratch memory if a later step reads it
  std::optional<LightResampling> light;
  std::optional<CodeResampling> codes;
  int pass_count;
  std::array<FilterPass, 5> passes;  // three blurs, sharpen, gradient
};

// A plane of 16-bit scratch memory. Its codes leave room for values beyond black and white.
Component scratch_plane(std::uint8_t* memory, Size size, bool is_chroma);
std::size_t scratch_plane_bytes(Size size);

// One 16-bit plane for each colour component of the output, and a spare of full size.
class ScratchLayout {
 public:
  static constexpr int kSparePlane = 3;

  ScratchLayout(const PixelFormat& pixels, Size size);

  std::size_t total_bytes() const { return offsets_bytes_.back(); }

  // Plane `index` of the scratch memory at `base`, with the size of `like`.
  Component plane(std::uint8_t* base, int index, const Component& like, bool is_chroma) const;

 private:
  std::array<std::size_t, kSparePlane + 2> offsets_bytes_{};
};

inline float eight_bit_codes_per_value(const Colorimetry& colorimetry) { return colorimetry.full_range ? 255 : 219; }

inline bool uses_filters(const Settings& settings) {
  return settings.blur_sigma_pixels > 0 || settings.sharpen_amount > 0 || settings.view == View::kGradient;
}

// Adds the filter passes to `field`. Its target must be the output on entry, and is redirected to scratch memory as
// needed.
void route_filters(const Settings& settings, const VideoFormat& output, std::uint8_t* scratch, FieldPlan& field);

}  // namespace tonemap

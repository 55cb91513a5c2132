// Scales a picture component by component, as codes. Each has its own size and siting on both sides.
#pragma once

#include <array>

#include "core/format/picture.h"
#include "core/pixel/pixel_params.h"
#include "core/post/resampling.h"

namespace tonemap {

struct PlaneResampling {
  Component source;  // without a plane, the target is filled with opaque alpha
  Component target;  // without a plane, there is nothing to do
  CodeAxis across;
  CodeAxis down;
};

struct CodeResampling {
  std::array<PlaneResampling, 4> planes;
  bool has_alpha;  // then R'G'B' is weighted by alpha, so that transparent colours do not bleed
  bool is_coarse;  // the frame's output has 8 bits or floats, so half floats are exact enough on the way

  // The largest width and height among the targets.
  Size most_outputs() const {
    return {maximum(planes[0].target.width, planes[1].target.width),
            maximum(planes[0].target.height, planes[1].target.height)};
  }
};

// Undoes the weighting of a resampled value, given the resampled alpha. Negative lobes can leave next to no weight,
// where nothing is seen. The value may then be huge, and writing it limits it to the target's codes.
TONEMAP_SHARED float without_alpha_weight(float weighted, float alpha) {
  return weighted / (maximum(alpha, 0.0F) + kLeastAlphaWeight);
}

// One side of a resampling: a part of a picture, and which field of it is meant.
struct FieldPart {
  const Picture& picture;
  Rect part;
  int field;
};

// The axes of one component. Either picture may be interlaced only if both are.
template <Cubic kCubic>
std::array<ResampleAxis<kCubic>, 2> resample_axes(const FieldPart& from, const FieldPart& to, int component);

// `from` and `to` are of one family, which is RGB if they have alpha.
CodeResampling plan_code_resampling(const FieldPart& from, const FieldPart& to);

// Whether an output with this component cannot show the rounding of half floats.
inline bool is_coarse(const Component& output) { return output.storage == Storage::kU8 || output.is_float(); }

}  // namespace tonemap

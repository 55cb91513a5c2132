// Turns a rendered picture and puts it between bars. Samples are moved plane by plane, and keep their codes.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "core/pixel/pixel_params.h"
#include "core/post/code_resampling.h"
#include "core/settings/framing.h"

namespace tonemap {

// An element is the bytes that move together: a whole RGB pixel, a pair of interleaved chroma samples, or one sample.
struct PlaneMove {
  Component source;
  Component target;
  int element_bytes;
  Rect placement;  // in the target's elements
  Turn turn;
  std::uint64_t fill;  // an element of the bars
  // Rows of interlaced 4:2:0 chroma alternate between the fields. If their number and that of the luma rows differ in
  // parity, a flip would give each field the other's colours, so each row comes from the one beside it.
  bool shifts_rows;

  // Writes one element of the target.
  template <int kBytes>
  TONEMAP_SHARED void move(int x, int y) const {
    std::uint8_t* to = target.address(x, y);
    if (!placement.contains(x, y)) {
      memcpy(to, &fill, kBytes);
    } else {
      Point from = turn.source_of({x - placement.x, y - placement.y}, {source.width, source.height});
      if (shifts_rows) from.y += from.y > 0 ? -1 : 1;
      memcpy(to, source.address(from.x, from.y), kBytes);
    }
  }
};

// Calls `use(bytes)` with the size of an element as a std::integral_constant.
template <class Use>
TONEMAP_SHARED void with_element_size(int element_bytes, Use use) {
  if (element_bytes == 1) use(std::integral_constant<int, 1>{});
  if (element_bytes == 2) use(std::integral_constant<int, 2>{});
  if (element_bytes == 3) use(std::integral_constant<int, 3>{});
  if (element_bytes == 4) use(std::integral_constant<int, 4>{});
  if (element_bytes == 8) use(std::integral_constant<int, 8>{});
}

struct PlacePlan {
  std::array<PlaneMove, 3> moves;
  int move_count;
};

// `rendered` has the format of `output`, and the framing's rendered size. `fill` is the colour of the bars, as the
// values of the output's components.
PlacePlan plan_placing(const Picture& rendered, const Picture& output, const Framing& framing, const Weights& fill);

// A turn takes a co-sited chroma sample to another corner of its block, and makes 4:2:2 subsampled the other way. This
// plans to resample the chroma to where the turn needs it, and points `rendered` at the result, which is in `memory`.
// It is empty if the chroma is already there.
std::optional<CodeResampling> plan_resiting(Picture& rendered, const Turn& turn, std::uint8_t* memory);
std::size_t resiting_bytes(const PixelFormat& format, Size rendered);

}  // namespace tonemap

// Where the input's picture goes in the output. It is corrected for its lens, cropped, scaled, turned, and then put
// between any borders.
#pragma once

#include <optional>
#include <string>

#include "core/settings/lens.h"
#include "core/settings/settings.h"
#include "core/settings/stream_config.h"

namespace tonemap {

struct Framing {
  Rect crop;  // the part of the input that is shown
  Turn turn;
  Rect placement;            // the part of the output that shows it
  std::optional<Lens> lens;  // then the crop is a part of the corrected picture

  // The size to which the crop is scaled, before it is turned.
  Size rendered_size() const { return placement.size().transposed_if(turn.transposes); }

  // Whether the rendered picture is anything but the whole output.
  bool moves_picture(Size output) const { return lens || turn != Turn{} || placement.size() != output; }

  // The output pixels that show a part of the input. They are empty if it lies outside the crop.
  Rect shown_at(const Rect& input) const;

  // Where a place in the output lies in the input. A place on a bar lies outside the crop. A place
  // that a lens does not see is NaN.
  Position to_source(Position output) const;
  Position to_output(Position input) const;

  // From the output to the picture that is cropped.
  Matrix3 from_output() const;

  // Whether the top field of an interlaced input becomes the output's bottom field.
  bool swaps_fields() const {
    return !lens && !turn.transposes && (crop.y % 2 != 0) != (turn.mirrors_y && placement.height % 2 == 0);
  }

  bool operator==(const Framing&) const = default;
};

Turn turn_of(Direction direction);

// As <x,y,width,height>, and as WIDTHxHEIGHT.
std::string text_of(const Rect& rect);
std::string text_of(Size size);

// Returns `crop`, or the whole frame if that is empty. Throws std::runtime_error unless it lies inside the frame.
Rect checked_crop(const Rect& crop, Size frame);

// Whether a picture of this size has the shape `aspect`, its width over its height, as nearly as even sides allow.
bool has_shape(Size size, double aspect);

// Throws as checked_crop() and check_lens() do.
Framing framing_of(const StreamConfig& config, const Settings& settings, bool interlaced);

}  // namespace tonemap

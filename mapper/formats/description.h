// What a front end knows about the frames on one side of the mapper, before any rule or default is applied.
#pragma once

#include <optional>

#include "core/format/dolby.h"
#include "core/settings/settings.h"
#include "mapper/formats/color_names.h"
#include "mapper/formats/format_names.h"

namespace tonemap {

struct Description {
  NamedFormat format;
  StatedColors colors;
  std::optional<ChromaSiting> siting;
  Size size;
  double pixel_aspect = 0;  // 0 if it is not stated
  bool on_device = false;

  // The rest is read only for an input.
  Rect picture;  // the part of the frame to which users' coordinates are relative; empty is all of it
  Direction orientation = Direction::kIdentity;  // what shows the frame upright
  bool interlaced = false;
  bool is_live = false;            // the frames come from a camera, not from a recording
  bool was_premultiplied = false;  // floats whose colours have been divided by their alpha
  std::optional<DolbyProfile> dolby;
  int preferred_transfer = h273::kUnspecified;  // of the bitstream's alternative transfer characteristics SEI

  const PixelFormat& pixels() const { return *format.pixels; }
};

}  // namespace tonemap

// Decodes one OpenEXR file.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "gst/handles.h"

namespace tonemap::gst {

struct ExrImage {
  int width;
  int height;
  double pixel_aspect_ratio;
  Buffer pixels;  // the display window as linear Rec.709 RGBA_F32LE, with straight alpha
  bool has_alpha;
  std::string unknown_color_id;  // see ExrColorSpace
};

// Decodes a layer of the file. An empty `layer` picks the default one.
ExrImage decode_exr(std::span<const std::uint8_t> file_bytes, const std::string& layer);

}  // namespace tonemap::gst

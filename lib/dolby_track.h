// The Dolby Vision metadata that applies to each frame of a video.
#pragma once

#include <deque>
#include <string>

#include "core/format/rpu.h"

namespace tonemap::lib {

class DolbyTrack {
 public:
  // Returns the metadata for a frame, or null. A damaged RPU keeps the last good one and adds a warning. So does a
  // missing one, if the frame `follows_previous` in the same video.
  const DolbyMetadata* follow(ByteSpan rpu, bool follows_previous, std::deque<std::string>& warnings);

 private:
  RpuParser parser_;
  std::optional<DolbyMetadata> latest_;
  bool has_warned_ = false;
};

}  // namespace tonemap::lib

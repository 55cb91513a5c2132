// The Dolby Vision metadata that applies to each frame of a video.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/format/rpu.h"

namespace tonemap {

using SharedDolby = std::shared_ptr<const DolbyMetadata>;

class DolbyTrack {
 public:
  // Takes the RPU of the next frame, if it has one. A missing or damaged RPU keeps the last good one, and the first
  // such fault is returned as the text of a warning. `has_pq_base_layer` says that profile 8 needs no reshaping.
  std::optional<std::string> follow(std::optional<ByteSpan> rpu, bool has_pq_base_layer);

  // Null if the latest frame is shown without metadata.
  const SharedDolby& latest() const { return latest_; }

  // Call this where the video may go on without Dolby Vision.
  void stop_holding() { latest_.reset(); }

 private:
  RpuParser parser_;
  SharedDolby latest_;
  bool plays_base_layer_ = false;  // the last good RPU was of a profile that is not reshaped
  bool has_warned_ = false;
};

}  // namespace tonemap

#include "mapper/dolby_track.h"

#include <stdexcept>
#include <utility>

namespace tonemap {

std::optional<std::string> DolbyTrack::follow(std::optional<ByteSpan> rpu, bool has_pq_base_layer) try {
  if (!rpu && !latest_) return std::nullopt;
  if (!kHasDolby) throw std::runtime_error("this build has no Dolby Vision");
  if (!rpu) throw std::runtime_error("it is missing");
  const std::optional<DolbyMetadata> metadata = parser_.parse(without_rpu_header(*rpu));
  plays_base_layer_ = !metadata || (metadata->profile == DolbyProfile::k8 && has_pq_base_layer);
  if (plays_base_layer_) {
    latest_.reset();
  } else if (metadata && (!latest_ || *latest_ != *metadata)) {
    latest_ = std::make_shared<const DolbyMetadata>(*metadata);
  }
  return std::nullopt;
} catch (const std::runtime_error& fault) {
  if (plays_base_layer_ || std::exchange(has_warned_, true)) return std::nullopt;
  return std::string("A frame's Dolby Vision RPU cannot be used, as ") + fault.what() +
         (latest_ ? "; the last good one holds" : "");
}

}  // namespace tonemap

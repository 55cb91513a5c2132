#include "lib/dolby_track.h"

#include <stdexcept>
#include <utility>

namespace tonemap::lib {
namespace {

ByteSpan without_nal_header(ByteSpan rpu) {
  constexpr std::uint8_t kRpuHeaderByte = 62U << 1U;
  constexpr std::size_t kHeaderBytes = 2;
  return rpu.size() > kHeaderBytes && rpu.front() == kRpuHeaderByte ? rpu.subspan(kHeaderBytes) : rpu;
}

}  // namespace

const DolbyMetadata* DolbyTrack::follow(ByteSpan rpu, bool follows_previous, std::deque<std::string>& warnings) {
  if (rpu.empty() && !(follows_previous && latest_)) {
    latest_.reset();
    return nullptr;
  }
  try {
    if (!kHasDolby) throw std::runtime_error("this build has no Dolby Vision");
    if (rpu.empty()) throw std::runtime_error("it is missing");
    latest_ = parser_.parse(without_nal_header(rpu));
  } catch (const std::runtime_error& fault) {
    if (!std::exchange(has_warned_, true)) {
      warnings.push_back(std::string("A frame's Dolby Vision RPU cannot be used, as ") + fault.what() +
                         (latest_ ? "; the last good one holds" : ""));
    }
  }
  return latest_ ? &*latest_ : nullptr;
}

}  // namespace tonemap::lib

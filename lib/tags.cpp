#include "lib/tags.h"

#include <bit>
#include <cstring>

namespace tonemap::lib {

LightLevels light_levels_of(const CudaTonemapLightLevels& levels) {
  LightLevels result;
  if (levels.max_nits > 0) {
    result.display = {std::bit_cast<Primaries>(levels.primaries), levels.min_nits, levels.max_nits};
  }
  if (levels.max_cll > 0 || levels.max_fall > 0) result.content = {levels.max_cll, levels.max_fall};
  return result;
}

CudaTonemapTags tags_of(const OutputFacts& facts) {
  const MasteringDisplay display = facts.light_levels.display.value_or(MasteringDisplay{});
  const ContentLight content = facts.light_levels.content.value_or(ContentLight{});
  CudaTonemapTags tags{
      .struct_size = sizeof tags,
      .primaries = facts.tags.primaries,
      .transfer = facts.tags.transfer,
      .matrix = facts.tags.matrix,
      .full_range = facts.tags.full_range == true ? 1 : 0,
      .chroma_site = ffmpeg_name_of(facts.siting),
      .pixel_aspect = facts.pixel_aspect,
      .swaps_fields = facts.swaps_fields ? 1 : 0,
      .light_levels = {{}, display.min_nits, display.max_nits, content.max_nits, content.max_average_nits}};
  std::memcpy(&tags.light_levels.primaries, &display.primaries, sizeof display.primaries);
  return tags;
}

}  // namespace tonemap::lib

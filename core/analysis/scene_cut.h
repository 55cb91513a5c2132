// Detects scene cuts from a thumbnail of the frame, and tells them from flashes, fades, pans and entering objects.
#pragma once

#include "core/analysis/measurements.h"
#include "core/analysis/scene_memory.h"
#include "core/analysis/tuning.h"
#include "core/base/team.h"

namespace tonemap {

struct SceneChange {
  bool cut;
  bool may_be_flash;
  bool brightens;      // nearly the whole frame became brighter
  float common_level;  // on a linear axis, the median rise in level
};

// Returns the median of the `count` cells that are compared. The others hold kIgnoredChange, which sorts last.
template <class Team>
TONEMAP_SHARED float median_of(Team& team, const NodeValues& changes, int count, SceneScratch& scratch) {
  // The cell index in the lowest byte makes every key unique. Keys have 31 bits, so the sign of a difference compares
  // two.
  static_assert(kThumbnailCells <= 0x100);
  auto& keys = scratch.cumulative;
  team.each(kThumbnailCells, [&](int cell) { keys[cell] = (ordered_key(changes[cell]) >> 9U << 8U) | cell; });
  team.each(kThumbnailCells, [&](int cell) {
    int rank = 0;
    for (int other = 0; other < kThumbnailCells; ++other) rank += static_cast<int>((keys[other] - keys[cell]) >> 31U);
    if (rank == count / 2) scratch.found = changes[cell];
  });
  return scratch.found;
}

inline constexpr float kIgnoredChange = 1e9F;

// Whether an abrupt change affects the whole scene. The changes of the `cells` thumbnail cells are in `scratch.first`.
template <class Team>
TONEMAP_SHARED bool is_cut(Team& team, float cells, float median_stops, float motion_stops,
                           const SceneScratch& scratch) {
  const auto [changed, still] = team.sum(kThumbnailCells, [&](int cell) {
    const float stops = scratch.first[cell];
    if (stops == kIgnoredChange) return Sums<2>{};
    return Sums<2>{fabsf(stops - median_stops) > tuning::kCutStops ? 1.0F : 0.0F,
                   fabsf(stops) < tuning::kStillStops + motion_stops ? 1.0F : 0.0F};
  });
  return (changed > tuning::kCutShare * cells || fabsf(median_stops) > tuning::kLightsOnStops) &&
         still < tuning::kStillShare * cells;
}

template <class Team>
TONEMAP_SHARED SceneChange compare_with_previous(Team& team, const Totals& totals, const Axis& axis, bool restart,
                                                 SceneMemory& memory, SceneScratch& scratch) {
  const bool comparable = memory.has_thumbnail && !restart;
  const float motion_stops = comparable ? memory.motion_stops : 0;
  NodeValues& changes = scratch.first;

  // A linear axis moves from frame to frame, so its thumbnail is stored in levels and not positions. Black bars are
  // ignored.
  const float stops_per_unit = axis.is_linear() ? axis.position_per_level * kCountAxisStops : 1;
  const float black = axis.is_linear() ? -1 : node_position(kFirstLitNode) * kLightAxisStops;
  const Sums<3> all = team.sum(kThumbnailCells, [&](int cell) {
    changes[cell] = kIgnoredChange;
    if (totals.thumbnail_cells[cell] == 0) return Sums<3>{};
    const float position = static_cast<float>(totals.thumbnail_ticks[cell]) /
                           static_cast<float>(totals.thumbnail_cells[cell]) / kTicksPerPosition;
    const float now = axis.is_linear() ? axis.level(position) : position * kLightAxisStops;
    const float before = memory.thumbnail[cell];
    memory.thumbnail[cell] = now;
    if (!comparable || maximum(now, before) < black) return Sums<3>{};
    changes[cell] = (now - before) * stops_per_unit;
    return Sums<3>{1, fabsf(changes[cell]), now > before ? 1.0F : 0.0F};
  });
  const float cells = all[0];
  const float change_stops = all[1] / maximum(cells, 1.0F);

  // A fade or a pan changes each frame by a similar amount, so only a sudden increase in change can be a cut.
  const bool abrupt = change_stops > maximum(tuning::kAbruptness * motion_stops, tuning::kLeastAbruptStops);
  const float median =
      abrupt || (axis.is_linear() && cells > 0) ? median_of(team, changes, static_cast<int>(cells), scratch) : 0;
  const bool cut = abrupt && is_cut(team, cells, median, motion_stops, scratch);

  team.start(1, [&](int) {
    // A cut adds only a quarter of its change to the motion. The frame after a flash can then be a cut too, but not a
    // third.
    memory.motion_stops = cut ? motion_stops + (0.25F * change_stops) : change_stops;
    memory.has_thumbnail = true;
    memory.was_cut = cut;
  });
  const bool may_be_flash = abrupt && !cut && change_stops > tuning::kFlashStops;
  const bool brightens = all[2] > tuning::kFadeShare * cells;
  return {cut, may_be_flash, brightens, axis.is_linear() ? median / stops_per_unit : 0};
}

}  // namespace tonemap

// Tells a cut from a fade, a pan or an object entering, by a thumbnail of the frame.
#pragma once

#include "core/scene.h"
#include "core/tally.h"
#include "core/team.h"

namespace tonemap {

struct SceneChange {
  bool cut;
  float common_level;  // on a linear axis, by how much most of the frame has risen
};

// Of the `count` smallest of a thumbnail's values.
template <class Team>
TONEMAP_SHARED float median_of(Team& team, const NodeValues& changes, int count, SceneScratch& scratch) {
  team.each(kThumbnailCells, [&](int cell) {
    int rank = 0;
    for (int other = 0; other < kThumbnailCells; ++other) {
      rank += changes[other] < changes[cell] || (changes[other] == changes[cell] && other < cell) ? 1 : 0;
    }
    if (rank == count / 2) scratch.found = changes[cell];
  });
  return scratch.found;
}

template <class Team>
TONEMAP_SHARED SceneChange compare_with_previous(Team& team, const Totals& totals, const Axis& axis, bool restart,
                                                 SceneMemory& memory, SceneScratch& scratch) {
  constexpr float kIgnored = 1e9F;
  constexpr float kChangedStops = 0.5F;
  constexpr float kLightsOnStops = 3.5F;
  constexpr float kAbruptness = 2.5F;
  const bool comparable = memory.has_thumbnail && !restart;
  const float motion_stops = comparable ? memory.motion_stops : 0;
  NodeValues& changes = scratch.first;

  // A linear axis moves with each frame, so its thumbnail is kept in levels. Bars have no say.
  const float stops_per_unit = axis.linear ? axis.position_per_level * kCountAxisStops : 1;
  const float black = axis.linear ? -1 : node_position(kFirstLitNode) * kLightAxisStops;
  const Sums<2> all = team.sum(kThumbnailCells, [&](int cell) {
    changes[cell] = kIgnored;
    if (totals.thumbnail_cells[cell] == 0) return Sums<2>{};
    const float position = static_cast<float>(totals.thumbnail_ticks[cell]) /
                           static_cast<float>(totals.thumbnail_cells[cell]) / kTicksPerPosition;
    const float now = axis.linear ? axis.level(position) : position * kLightAxisStops;
    const float before = memory.thumbnail[cell];
    memory.thumbnail[cell] = now;
    if (!comparable || greater(now, before) < black) return Sums<2>{};
    changes[cell] = (now - before) * stops_per_unit;
    return Sums<2>{1, fabsf(changes[cell])};
  });
  const float cells = all[0];
  const float change_stops = all[1] / greater(cells, 1.0F);

  // A fade or a pan changes every frame by about as much; only a change out of the blue can be a cut.
  bool cut = false;
  const bool abrupt = change_stops > greater(kAbruptness * motion_stops, kChangedStops / 6);
  const float median =
      abrupt || (axis.linear && cells > 0) ? median_of(team, changes, static_cast<int>(cells), scratch) : 0;
  if (abrupt) {
    const Sums<1> changed = team.sum(kThumbnailCells, [&](int cell) {
      return Sums<1>{changes[cell] < kIgnored && fabsf(changes[cell] - median) > kChangedStops ? 1.0F : 0.0F};
    });
    cut = 3 * changed[0] > cells || fabsf(median) > kLightsOnStops;
  }

  team.once([&] {
    // Counting a cut only in part lets the frame after a flash be a cut too, but not a third in a row.
    memory.motion_stops = cut ? motion_stops + (0.25F * change_stops) : change_stops;
    memory.has_thumbnail = true;
  });
  return {cut, median / stops_per_unit};
}

}  // namespace tonemap

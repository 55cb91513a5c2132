#include "cpu/clean/clean.h"

#include "core/clean/noise.h"
#include "core/clean/repair.h"
#include "core/clean/stripes.h"

namespace tonemap::cpu {
namespace {

// Calls `body(plane, index)` for the `count(plane)` items of each plane.
void for_items(const CleanPlan& plan, ThreadPool& pool, const auto& count, const auto& body) {
  const int parts = pool.workers();
  pool.run(plan.plane_count * parts, [&](int task, int) {
    const CleanPlane& plane = plan.planes.at(task / parts);
    const int part = task % parts;
    for (int index = part * count(plane) / parts; index < (part + 1) * count(plane) / parts; ++index) {
      body(plane, index);
    }
  });
}

template <class Scratch>
void for_tiles(const CleanPlan& plan, ThreadPool& pool, void (*pass)(SerialTeam&, const CleanPlan&, int, Scratch&)) {
  // Neighbouring tiles share cache lines, so a task takes several.
  constexpr int kTilesPerTask = 8;
  pool.run(ceil_div(plan.tile_count, kTilesPerTask), [&](int task, int) {
    SerialTeam team;  // NOLINT(misc-const-correctness): the passes take it by reference
    Scratch scratch;  // NOLINT(*-member-init): a step reads only what earlier ones wrote
    for (int tile = task * kTilesPerTask; tile < std::min((task + 1) * kTilesPerTask, plan.tile_count); ++tile) {
      pass(team, plan, tile, scratch);
    }
  });
}

}  // namespace

void find_stripes(const CleanPlan& plan, ThreadPool& pool) {
  for (int direction = 0; direction < 2; ++direction) {
    for_items(
        plan, pool, [&](const CleanPlane& plane) { return line_count(plane, direction); },
        [&](const CleanPlane& plane, int line) { measure_line(plan, plane, direction, line); });
  }
  pool.run(2 * plan.plane_count, [&](int task, int) {
    const CleanPlane& plane = plan.planes.at(task / 2);
    SerialTeam team;
    StripeScratch scratch{};
    find_stripe_use(team, plan, plane, task % 2, scratch);
    for (int first = 0; first < line_count(plane, task % 2); first += kNodes) {
      find_offsets(team, plan, plane, task % 2, first, scratch.keys);
    }
  });
}

void repair(const CleanPlan& plan, ThreadPool& pool) {
  for_tiles(plan, pool, plan.site_step == 1 ? repair_tile<1, SerialTeam> : repair_tile<2, SerialTeam>);
}

void measure_noise(const CleanPlan& plan, ThreadPool& pool) {
  for_items(
      plan, pool, [&](const CleanPlane&) { return plan.has_history ? kPans : 0; },
      [&](const CleanPlane& plane, int index) {
        SerialTeam team;
        try_pan(team, plan, plane, index);
      });
  std::array<Point, CleanPlan::kMostPlanes> pans;
  for (int index = 0; index < plan.plane_count; ++index) {
    const NoiseSurvey& survey = *plan.planes.at(index).survey;
    pans.at(index) = chosen_pan(plan, survey, least_pan_key(survey, 0, 1));
  }
  for_items(
      plan, pool, [&](const CleanPlane& plane) { return NoiseGrid(plane.input, plan.site_step).count(); },
      [&](const CleanPlane& plane, int index) {
        survey_block(plan, plane, pans.at(&plane - plan.planes.data()), index);
      });
  pool.run(plan.plane_count, [&](int index, int) {
    SerialTeam team;
    NoiseScratch scratch{};
    fit_noise_model(team, plan, plan.planes.at(index), scratch);
  });
}

void denoise(const CleanPlan& plan, ThreadPool& pool) {
  for_tiles(plan, pool, follow_tile<SerialTeam>);
  if (plan.site_step == 1) {
    for_tiles(plan, pool, smooth_tile<1, SerialTeam>);
  } else {
    for_tiles(plan, pool, smooth_tile<2, SerialTeam>);
  }
}

void correct_vignetting(const VignettingPlan& plan, const FrameSetup& setup, ThreadPool& pool) {
  pool.run(plan.blocks().height, [&](int y, int) {
    for (int x = 0; x < plan.blocks().width; ++x) correct_block(plan, setup, {x, y});
  });
}

}  // namespace tonemap::cpu

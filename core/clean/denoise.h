// The two passes of denoising, each on one tile. The first is a Kalman filter for each sample, which trusts the history
// less where the samples around it have changed. The second averages similar neighbours, as far as noise remains.
#pragma once

#include "core/clean/pan.h"
#include "core/clean/tuning.h"
#include "core/pixel/lanes.h"

namespace tonemap {

template <int kWidth, int kHeight>
using TileArray = std::array<std::array<float, kWidth>, kHeight>;

// Calls `visit(x, y, plane_x, plane_y)` for a tile and kMargin samples around it. `kInside(index, length)` says which
// sample stands in for one beyond an edge.
template <int kMargin, int (*kInside)(int, int) = mosaic_index, class Team, class Visit>
TONEMAP_SHARED void for_tile_with_margin(Team& team, const Rect& area, const Component& plane, Visit visit) {
  constexpr Size kSize{kCleanTile.width + (2 * kMargin), kCleanTile.height + (2 * kMargin)};
  const Point corner{area.x - kMargin, area.y - kMargin};
  if (minimum(corner.x, corner.y) >= 0 && corner.x + kSize.width <= plane.width &&
      corner.y + kSize.height <= plane.height) {
    team.template each_in<kSize.width, kSize.height>([&](int x, int y) { visit(x, y, corner.x + x, corner.y + y); });
    return;
  }
  team.template each_in<kSize.width, kSize.height>(
      [&](int x, int y) { visit(x, y, kInside(corner.x + x, plane.width), kInside(corner.y + y, plane.height)); });
}

inline constexpr int kWindowReach = 2;
inline constexpr int kWindowSide = (2 * kWindowReach) + 1;

struct TemporalScratch {
  static constexpr int kWidth = kCleanTile.width + (2 * kWindowReach);
  static constexpr int kHeight = kCleanTile.height + (2 * kWindowReach);

  TileArray<kWidth, kHeight> codes;
  std::array<std::array<std::uint32_t, kWidth>, kHeight> history;
  TileArray<kWidth, kHeight> surprise;  // the change from the history, in standard deviations; at first its variance
};

template <class Team>
TONEMAP_SHARED void follow_tile(Team& team, const CleanPlan& plan, int tile, TemporalScratch& scratch) {
  const CleanPlane& plane = plan.plane_of(tile);
  const Rect area = tile_area(plane, tile);
  const Component noisy = plan.noisy(plane);
  const auto new_history = plane.new_history;
  const HistoryFormat format(noisy);
  const auto old_history = plane.old_history;
  const Point pan = plane.survey->pan;
  const NoiseModel& model = plane.survey->model;
  const float offset_codes = model.offset_codes;
  if (plane.lead_model->is_cut) {
    team.template each_in<kCleanTile.width, kCleanTile.height>(area.size(), [&](int x, int y) {
      new_history.at(area.x + x, area.y + y) = format.pack({read_code(noisy, area.x + x, area.y + y), 1});
    });
    return;
  }
  // Loads, lookups and arithmetic are separate steps, so that a GPU has all loads of a step in flight at once, and a
  // CPU has the arithmetic in vectors.
  with_code_reader(noisy, [&](auto read) {
    for_tile_with_margin<kWindowReach>(team, area, noisy, [&](int x, int y, int plane_x, int plane_y) {
      scratch.codes[y][x] = read(plane_x, plane_y);
      scratch.history[y][x] = history_at(old_history, noisy.size(), pan, plane_x, plane_y);
    });
  });
  const auto old_at = [&](int x, int y) {
    const Estimate old = format.unpack(scratch.history[y][x]);
    return Estimate{old.code + offset_codes, old.variance_share};
  };
  const VarianceLookup variance_at(model);
  constexpr Size kWhole{TemporalScratch::kWidth, TemporalScratch::kHeight};
  team.template start_in<kWhole.width, kWhole.height>(kWhole, [&](int x, int y) {
    scratch.surprise[y][x] = variance_at((old_at(x, y).code + scratch.codes[y][x]) / 2);
  });
  team.template each_in<kWhole.width, kWhole.height>([&](int x, int y) {
    const Estimate old = old_at(x, y);
    scratch.surprise[y][x] =
        (scratch.codes[y][x] - old.code) * lanes::inverse_root(scratch.surprise[y][x] * (1 + old.variance_share));
  });
  const float mean_margin = tuning::kMeanChangeMargin * model.smear;
  const float energy_margin = 1 + (tuning::kEnergyMargin * sqrtf(model.smear));
  const float least_gain = 1 / (1 + (tuning::kFramesPerStrength * plan.strength));
  team.template start_in<kCleanTile.width, kCleanTile.height>(area.size(), [&](int x, int y) {
    constexpr float kPerSample = 1.0F / (kWindowSide * kWindowSide);
    float sum = 0;
    float energy = 0;
    TONEMAP_UNROLL
    for (int down = 0; down < kWindowSide; ++down) {
      // Each row is summed apart, so that a GPU thread shares the sum between the samples of its column.
      const float* row = &scratch.surprise[y + down][x];
      sum += row[0] + row[1] + row[2] + row[3] + row[4];
      energy += (row[0] * row[0]) + (row[1] * row[1]) + (row[2] * row[2]) + (row[3] * row[3]) + (row[4] * row[4]);
    }
    const Estimate old = old_at(x + kWindowReach, y + kWindowReach);
    const float doubt =
        old.variance_share +
        (tuning::kMeanChangeWeight * maximum((sum * sum * (kPerSample * kPerSample)) - mean_margin, 0.0F)) +
        maximum((energy * kPerSample) - energy_margin, 0.0F);
    const float gain = maximum(1 - (1 / (1 + doubt)), least_gain);
    new_history.at(area.x + x, area.y + y) =
        format.pack({mix(old.code, scratch.codes[y + kWindowReach][x + kWindowReach], gain),
                     ((1 - gain) * (1 - gain) * old.variance_share) + (gain * gain)});
  });
}

template <int kSiteStep>
struct SpatialScratch {
  static constexpr int kMargin = kWindowReach * kSiteStep;

  TileArray<kCleanTile.width + (2 * kMargin), kCleanTile.height + (2 * kMargin)> codes;
  TileArray<kCleanTile.width, kCleanTile.height> results;  // at first, the inverse of each sample's range
};

// A mean of the samples that lie within a range of the centre. `at(across, down)` reads a code.
template <class At>
class SimilarMean {
 public:
  TONEMAP_SHARED SimilarMean(At at, float inverse_range)
      : at_(at), inverse_range_(inverse_range), centre_(at(0, 0) * inverse_range) {}

  // Adds a neighbour and the three others that quarter turns make of it.
  TONEMAP_SHARED void add_four(int across, int down, float weight) {
    float sum = 0;
    float weights = 0;
    for (const float code : {at_(across, down), at_(-down, across), at_(-across, -down), at_(down, -across)}) {
      const float distance = (code * inverse_range_) - centre_;
      const float own = positive_share(1 - (distance * distance));
      sum += own * distance;
      weights += own;
    }
    sum_ += weight * sum;
    weights_ += weight * weights;
  }

  TONEMAP_SHARED float mean() const { return at_(0, 0) + (sum_ / (weights_ * inverse_range_)); }

 private:
  // The GPU clamps at both ends for free, and the value is never above 1.
  TONEMAP_SHARED static float positive_share(float value) {
#ifdef __CUDA_ARCH__
    return __saturatef(value);
#else
    return maximum(value, 0.0F);
#endif
  }

  At at_;
  float inverse_range_;
  float centre_;
  float sum_ = 0;
  float weights_ = 1;
};

template <int kSiteStep, class Team>
TONEMAP_SHARED void smooth_tile(Team& team, const CleanPlan& plan, int tile, SpatialScratch<kSiteStep>& scratch) {
  constexpr int kMargin = SpatialScratch<kSiteStep>::kMargin;
  const CleanPlane& plane = plan.plane_of(tile);
  const Rect area = tile_area(plane, tile);
  const Component cleaned = plane.cleaned;
  const auto history = plane.new_history;
  const HistoryFormat format(cleaned);
  const VarianceLookup variance_at(plane.survey->model);
  const float range_variances = maximum(tuning::kRangeVariances * plan.strength * plan.strength, 1e-3F);
  const int green_parity = plan.green_parity;
  for_tile_with_margin<kMargin>(team, area, cleaned, [&](int x, int y, int plane_x, int plane_y) {
    scratch.codes[y][x] = format.unpack(history.at(plane_x, plane_y)).code;
  });
  team.template start_in<kCleanTile.width, kCleanTile.height>(area.size(), [&](int x, int y) {
    const Estimate own = format.unpack(history.at(area.x + x, area.y + y));
    scratch.results[y][x] = lanes::inverse_root(range_variances * variance_at(own.code) * own.variance_share);
  });
  team.template start_in<kCleanTile.width, kCleanTile.height>(area.size(), [&](int x, int y) {
    const auto at = [&](int across, int down) { return scratch.codes[y + kMargin + down][x + kMargin + across]; };
    SimilarMean<decltype(at)> similar(at, scratch.results[y][x]);
    // Each weight is exp(-r^2 / 3), for a distance r in samples of one colour.
    similar.add_four(kSiteStep, 0, 0.7165F);
    similar.add_four(kSiteStep, kSiteStep, 0.5134F);
    similar.add_four(2 * kSiteStep, 0, 0.2636F);
    // The two greens of a mosaic would otherwise drift apart, and show as a grid.
    if (kSiteStep > 1) similar.add_four(1, 1, ((x + y) & 1) == green_parity ? 0.8465F : 0.0F);
    scratch.results[y][x] = similar.mean();
  });
  with_code_writer(cleaned, [&](auto write) {
    team.template start_in<kCleanTile.width, kCleanTile.height>(
        area.size(), [&](int x, int y) { write(area.x + x, area.y + y, scratch.results[y][x]); });
  });
}

}  // namespace tonemap

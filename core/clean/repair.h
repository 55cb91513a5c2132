// Replaces a tile's defective samples, and takes the offsets of columns and rows off it.
#pragma once

#include "core/clean/denoise.h"
#include "core/clean/sorting.h"
#include "core/clean/tuning.h"

namespace tonemap {

// A sample is compared with its neighbours of the same colour. In a mosaic, the adjacent sites are compared with theirs
// too, and so is the other sample of a pair. That needs this margin.
inline constexpr int kRepairMargin = 3;

inline constexpr int kTileSamples = kCleanTile.width * kCleanTile.height;

struct RepairScratch {
  TileArray<kCleanTile.width + (2 * kRepairMargin), kCleanTile.height + (2 * kRepairMargin)> codes;
  // These are loaded with the codes, as a GPU cannot start a load early if a store comes before it.
  std::array<std::array<std::uint8_t, kCleanTile.width>, kCleanTile.height> evidence;
  std::array<float, kCleanTile.width> column_offsets;
  std::array<float, kCleanTile.height> row_offsets;
  // Few samples need the later tests. They are gathered in lists, so that no GPU thread waits for another's.
  struct List {
    int count;
    std::array<std::uint16_t, kTileSamples> places;
  };
  List extremes;
  List outliers;

  TONEMAP_SHARED float at(Point place, int across = 0, int down = 0) const {
    return codes[place.y + kRepairMargin + down][place.x + kRepairMargin + across];
  }
};

// Like mosaic_index(), but a sample next to the edge does not become its own neighbour, which would hide a defect.
TONEMAP_SHARED int index_of_other(int index, int length) {
  if (index == -1) index = -3;
  if (index == length) index = length + 2;
  return mosaic_index(index, length);
}

// Returns the offset of one of the eight neighbours, which are numbered clockwise.
TONEMAP_SHARED Point neighbour_place(int index) {
  constexpr unsigned kPlaces = 0x0001'2221U;  // a digit for each: its x, plus 1
  const auto digit = [](int place) { return static_cast<int>((kPlaces >> (4U * (place & 7))) & 3U) - 1; };
  return {digit(index), digit(index + 6)};
}

// A sample and its neighbours of the same colour.
struct Surroundings {
  TONEMAP_SHARED Surroundings(const RepairScratch& scratch, Point place, int site_step) : code(scratch.at(place)) {
    TONEMAP_UNROLL
    for (int index = 0; index < 8; ++index) {
      const auto [across, down] = neighbour_place(index);
      sorted[index] = scratch.at(place, across * site_step, down * site_step);
    }
    sort_small(sorted);
  }

  TONEMAP_SHARED float median() const { return (sorted[3] + sorted[4]) / 2; }
  TONEMAP_SHARED float nearest_code() const { return clamped(code, sorted[0], sorted[7]); }
  TONEMAP_SHARED bool is_extreme() const { return fabsf(code - nearest_code()) > tuning::kLeastDefectCodes; }

  // Whether the sample lies beyond its neighbours by more than they vary.
  TONEMAP_SHARED bool is_outlier(float top_code) const {
    const bool is_at_end = code <= tuning::kDeadNeighbourShare * nearest_code() || code == top_code;
    return fabsf(code - nearest_code()) >
           tuning::kLeastDefectCodes + (is_at_end ? 0 : fabsf(nearest_code() - median()));
  }

  // Whether the sample lies far from all its neighbours but one.
  TONEMAP_SHARED bool may_be_in_pair() const {
    return fabsf(code - clamped(code, sorted[1], sorted[6])) >
           (tuning::kPairRanges * (sorted[6] - sorted[1])) + tuning::kLeastPairCodes;
  }

  float code;
  std::array<float, 8> sorted{};
};

// Whether a grey sample belongs to real detail, as a dot of fine text does to the stroke beside it. One like sample
// within two places is another defect, if the two stand alone.
TONEMAP_SHARED bool is_part_of_detail(const RepairScratch& scratch, Point place, const Surroundings& own) {
  const auto count_like = [&](Point centre, int reach, Point& found) {
    int count = 0;
    TONEMAP_NO_UNROLL
    for (int down = -reach; down <= reach; ++down) {
      for (int across = -reach; across <= reach; ++across) {
        const Point other{centre.x + across, centre.y + down};
        const float share = (scratch.at(other) - own.median()) / (own.code - own.median());
        if (other == place || other == centre || share < tuning::kLikeDeviation) continue;
        ++count;
        found = other;
      }
    }
    return count;
  };
  Point partner;
  const int like = count_like(place, 2, partner);
  return like > (own.may_be_in_pair() ? 1 : 0) || (like == 1 && count_like(partner, 1, partner) > 0);
}

// A lens spreads real detail over the other colours of a mosaic too.
TONEMAP_SHARED bool is_shared_by_sites(const RepairScratch& scratch, Point place, const Surroundings& own) {
  TONEMAP_NO_UNROLL
  for (int index = 0; index < 8; ++index) {
    const Surroundings site(scratch, {place.x + neighbour_place(index).x, place.y + neighbour_place(index).y}, 2);
    if ((site.code - site.median()) / (own.code - own.median()) >= tuning::kSharedDeviation) return true;
  }
  return false;
}

TONEMAP_SHARED float without_stripes(const std::array<StripeUse, 2>& uses, float column_offset, float row_offset,
                                     Point at, float code) {
  // Steps of these irrational shares spread the dither evenly along every row and every column.
  constexpr unsigned kAcross = 0xC13FU;
  constexpr unsigned kDown = 0x91E1U;
  const float dither = (static_cast<float>(((at.x * kAcross) + (at.y * kDown)) >> 8U & 0xFFU) - 127.5F) / 256;
  const float in_columns = code >= uses[0].least_code ? 1 : 0;
  const float in_rows = code >= uses[1].least_code ? 1 : 0;
  return code - (in_columns * column_offset) - (in_rows * row_offset) +
         (dither * maximum(in_columns * uses[0].dither_codes, in_rows * uses[1].dither_codes));
}

// The lowest and the highest of a sample's neighbours, and for grey also without the one at each end.
struct NeighbourRange {
  float lowest = kInfiniteLight;
  float highest = 0;
  float second_lowest = kInfiniteLight;
  float second_highest = 0;

  TONEMAP_SHARED void add(float code) {
    second_lowest = minimum(second_lowest, maximum(lowest, code));
    second_highest = maximum(second_highest, minimum(highest, code));
    lowest = minimum(lowest, code);
    highest = maximum(highest, code);
  }
};

// The steps of repairing one tile. Places count from its corner.
template <int kSiteStep>
class TileRepair {
 public:
  TONEMAP_SHARED TileRepair(const CleanPlan& plan, int tile, RepairScratch& scratch)
      : plane_(plan.plane_of(tile)),
        area_(tile_area(plane_, tile)),
        scratch_(scratch),
        top_code_(static_cast<float>(plane_.input.max_code)),
        evidence_step_(plan.evidence_step),
        corrects_defects_(plan.corrects_defects),
        forgets_defects_(plan.forgets_defects),
        destripes_(plan.stripe_share > 0) {
    if (destripes_) uses_ = {plane_.stripe_uses[0], plane_.stripe_uses[1]};
  }

  template <class Team>
  TONEMAP_SHARED void run(Team& team) {
    team.start(1, [&](int) { scratch_.extremes.count = scratch_.outliers.count = 0; });
    if (corrects_defects_) {
      team.template start_in<kCleanTile.width, kCleanTile.height>(
          area_.size(), [&](int x, int y) { scratch_.evidence[y][x] = plane_.evidence.at(area_.x + x, area_.y + y); });
    }
    if (destripes_) {
      team.start(area_.width, [&](int x) { scratch_.column_offsets[x] = plane_.lines[0][area_.x + x].offset_codes; });
      team.start(area_.height, [&](int y) { scratch_.row_offsets[y] = plane_.lines[1][area_.y + y].offset_codes; });
    }
    with_code_reader(plane_.input, [&](auto read) {
      for_tile_with_margin<kRepairMargin, index_of_other>(
          team, area_, plane_.input,
          [&](int x, int y, int plane_x, int plane_y) { scratch_.codes[y][x] = read(plane_x, plane_y); });
    });
    with_code_writer(plane_.cleaned, [&](auto write) {
      team.template each_in<kCleanTile.width, kCleanTile.height>(
          area_.size(), [&](int x, int y) { write(area_.x + x, area_.y + y, sift(team, {x, y})); });
    });
    for_list(team, scratch_.extremes, [&](Point place, const Surroundings& own) {
      if (own.is_outlier(top_code_) || (kSiteStep == 1 && own.may_be_in_pair())) {
        add_to(team, scratch_.outliers, place);
      } else {
        judge(place, own, false);
      }
    });
    for_list(team, scratch_.outliers, [&](Point place, const Surroundings& own) {
      judge(place, own,
            !(kSiteStep == 1 ? is_part_of_detail(scratch_, place, own) : is_shared_by_sites(scratch_, place, own)));
    });
  }

 private:
  template <class Team>
  TONEMAP_SHARED static void add_to(Team& team, RepairScratch::List& list, Point place) {
    list.places[team.claim(list.count)] = static_cast<std::uint16_t>((place.y * kCleanTile.width) + place.x);
  }

  template <class Team, class Visit>
  TONEMAP_SHARED void for_list(Team& team, const RepairScratch::List& list, Visit visit) const {
    team.each_of_few(list.count, [&](int index) {
      const Point place{list.places[index] % kCleanTile.width, list.places[index] / kCleanTile.width};
      visit(place, Surroundings(scratch_, place, kSiteStep));
    });
  }

  // Lists a sample if it may be a defect, and returns its code as if it were none.
  template <class Team>
  TONEMAP_SHARED float sift(Team& team, Point place) {
    NeighbourRange range;
    TONEMAP_UNROLL
    for (int index = 0; index < 9; ++index) {
      if (index != 4) range.add(scratch_.at(place, ((index % 3) - 1) * kSiteStep, ((index / 3) - 1) * kSiteStep));
    }
    const float code = scratch_.at(place);
    const bool is_extreme = fabsf(code - clamped(code, range.lowest, range.highest)) > tuning::kLeastDefectCodes;
    const bool may_be_in_pair = kSiteStep == 1 && fabsf(code - clamped(code, range.second_lowest,
                                                                       range.second_highest)) > tuning::kLeastPairCodes;
    if (corrects_defects_ && (is_extreme || may_be_in_pair)) {
      add_to(team, scratch_.extremes, place);
    } else if (corrects_defects_ && scratch_.evidence[place.y][place.x] != 0) {
      weigh_evidence(place, false);
    }
    return finished(place, code, range.lowest == range.highest);
  }

  // Returns whether a sample has looked defective for several frames. Real detail moves, so it does not stay on one
  // sample for that long.
  TONEMAP_SHARED bool weigh_evidence(Point place, bool stands_out) const {
    const int before = scratch_.evidence[place.y][place.x];
    const int now = clamped((forgets_defects_ ? 0 : before) + (stands_out ? evidence_step_ : -evidence_step_), 0,
                            +tuning::kMostEvidence);
    if (now != before) plane_.evidence.at(area_.x + place.x, area_.y + place.y) = static_cast<std::uint8_t>(now);
    return now >= tuning::kEvidenceToCorrect;
  }

  TONEMAP_SHARED void judge(Point place, const Surroundings& own, bool stands_out) const {
    if (!weigh_evidence(place, stands_out) || !(stands_out || own.is_extreme())) return;
    write_cleaned(plane_.cleaned, area_.x + place.x, area_.y + place.y,
                  finished(place, own.median(), own.sorted[0] == own.sorted[7]));
  }

  // An area without any variation has clipped, and has lost its stripes that way.
  TONEMAP_SHARED float finished(Point place, float code, bool is_flat) const {
    if (!destripes_) return code;
    const float corrected = without_stripes(uses_, scratch_.column_offsets[place.x], scratch_.row_offsets[place.y],
                                            {area_.x + place.x, area_.y + place.y}, code);
    return is_flat || code == top_code_ ? code : clamped(corrected, 0.0F, top_code_);
  }

  CleanPlane plane_;
  Rect area_;
  RepairScratch& scratch_;
  std::array<StripeUse, 2> uses_{};
  float top_code_;
  int evidence_step_;
  bool corrects_defects_;
  bool forgets_defects_;
  bool destripes_;
};

template <int kSiteStep, class Team>
TONEMAP_SHARED void repair_tile(Team& team, const CleanPlan& plan, int tile, RepairScratch& scratch) {
  TileRepair<kSiteStep>(plan, tile, scratch).run(team);
}

}  // namespace tonemap

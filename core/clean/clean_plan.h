// The plan of the stage that cleans the input, before the analysis. It treats each colour component of each field as a
// plane of codes, and writes a planar picture with the input's range of codes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/format/samples.h"
#include "core/tone/axis.h"

namespace tonemap {

inline constexpr Size kCleanTile{64, 32};

// The variance of a plane's noise, in codes squared, as a function of the code.
struct NoiseModel {
  static constexpr int kVarianceNodes = 256;

  float low_code;
  float nodes_per_code;
  float smear;         // the variance of a 5x5 mean of the noise, as a share of a sample's
  float offset_codes;  // how far the whole frame has risen since the previous one
  bool is_cut;         // the history does not apply to this frame
  std::array<float, kVarianceNodes> variances;
};

// Looks variances up, with the model's scalars where no store can change them.
class VarianceLookup {
 public:
  TONEMAP_SHARED explicit VarianceLookup(const NoiseModel& model)
      : variances_(model.variances.data()), low_code_(model.low_code), nodes_per_code_(model.nodes_per_code) {}

  TONEMAP_SHARED float operator()(float code) const {
    return variances_[nearest(clamped((code - low_code_) * nodes_per_code_, 0.0F, NoiseModel::kVarianceNodes - 1.0F))];
  }

 private:
  const float* variances_;
  float low_code_;
  float nodes_per_code_;
};

// What one block of 8x8 samples of one colour says about noise. Variances are in codes squared.
struct NoiseBlock {
  std::uint32_t code_sum;
  float variance;
  float fine_variance;    // of the finest detail alone
  float change_variance;  // of the change from the history, scaled to that of one frame's noise
  float fine_change;      // likewise, of the finest detail of that change
  float mean_change;
  float smear;
};

// The pans that are tried: up to kMostPan samples of one colour in each direction.
inline constexpr int kMostPan = 8;
inline constexpr int kPanSide = (2 * kMostPan) + 1;
inline constexpr int kPans = kPanSide * kPanSide;

struct NoiseSurvey {
  std::array<float, kPans> pan_misfits;
  Point pan;  // from a sample to its history
  std::array<NoiseBlock, kNodes> blocks;
  NoiseModel model;
};

// What is known of one column or row.
struct StripeLine {
  float step_codes;    // from this line to the next of its colours, averaged over time
  float spread_codes;  // how much that step varies along the line
  float wander_codes;  // and from frame to frame
  float offset_codes;
};

// How the offsets of all columns, or of all rows, are taken off.
struct StripeUse {
  float least_code;    // darker samples do not show the stripes, which are then differences of gain
  float dither_codes;  // lets offsets of less than a code through
};

template <class T>
struct SampleArray {
  T* first = nullptr;
  int row_samples = 0;

  TONEMAP_SHARED T& at(int x, int y) const { return first[(y * row_samples) + x]; }
};

struct CleanPlane {
  Component input;
  Component cleaned;
  SampleArray<const std::uint32_t> old_history;
  SampleArray<std::uint32_t> new_history;
  SampleArray<std::uint8_t> evidence;  // for each sample, that it is defective
  NoiseSurvey* survey;
  const NoiseModel* lead_model;      // that of the field's first component, which decides on cuts
  std::array<StripeLine*, 2> lines;  // the columns, and the rows
  StripeUse* stripe_uses;            // likewise
  int first_tile;                    // the tiles of all planes are numbered together

  TONEMAP_SHARED int tiles_across() const { return ceil_div(input.width, kCleanTile.width); }
  TONEMAP_SHARED int tiles() const { return tiles_across() * ceil_div(input.height, kCleanTile.height); }
};

struct CleanPlan {
  static constexpr int kMostPlanes = 6;

  std::array<CleanPlane, kMostPlanes> planes;
  int plane_count;
  int tile_count;
  int site_step;     // between samples of one colour: 2 in a mosaic, else 1
  int green_parity;  // in a mosaic, that of x + y at green sites

  bool repairs;  // a pass writes the cleaned picture, which denoising then takes as its input
  bool corrects_defects;
  int evidence_step;   // what a frame adds to the evidence for a defect
  float stripe_share;  // the weight of this frame in the steps between lines; 0 if stripes are left alone
  float stripe_phase;  // from 0 to 1, where this frame samples the lines
  bool forgets_defects;

  float strength;  // of denoising; 0 if it is off
  bool has_history;
  bool may_be_coded;    // the input is video, which a codec may have compressed
  bool follows_offset;  // the counts of a thermal sensor drift together

  TONEMAP_SHARED const Component& noisy(const CleanPlane& plane) const { return repairs ? plane.cleaned : plane.input; }

  TONEMAP_SHARED const CleanPlane& plane_of(int tile) const {
    int index = 0;
    while (index + 1 < plane_count && tile >= planes[index + 1].first_tile) ++index;
    return planes[index];
  }
};

// The part of a tile that lies inside its plane.
TONEMAP_SHARED Rect tile_area(const CleanPlane& plane, int tile) {
  const int own = tile - plane.first_tile;
  const Point corner{own % plane.tiles_across() * kCleanTile.width, own / plane.tiles_across() * kCleanTile.height};
  return {corner.x, corner.y, minimum(plane.input.width - corner.x, +kCleanTile.width),
          minimum(plane.input.height - corner.y, +kCleanTile.height)};
}

// Calls `use(code)`, where `code(x, y)` is read_code() for this component's storage.
template <class Use>
TONEMAP_SHARED void with_code_reader(const Component& component, Use use) {
  if (component.storage == Storage::kU8) {
    use([&](int x, int y) { return static_cast<float>(*component.address(x, y)); });
  } else if (component.storage == Storage::kU16) {
    use([&](int x, int y) {
      return component.field(load_word<std::uint16_t>(component.address(x, y)), component.shift_bits);
    });
  } else {
    use([&](int x, int y) { return read_code(component, x, y); });
  }
}

// Calls `use(write)`, where `write(x, y, code)` rounds a code within its range, and writes it to the cleaned picture.
template <class Use>
TONEMAP_SHARED void with_code_writer(const Component& cleaned, Use use) {
  const auto use_words = [&]<class Word>(Word* first) {
    const SampleArray<Word> words{first, static_cast<int>(cleaned.stride_bytes / std::ptrdiff_t{sizeof(Word)})};
    use([words](int x, int y, float code) { words.at(x, y) = static_cast<Word>(nearest(code)); });
  };
  if (cleaned.storage == Storage::kU8) {
    use_words(cleaned.plane);
  } else {
    use_words(reinterpret_cast<std::uint16_t*>(cleaned.plane));
  }
}

TONEMAP_SHARED void write_cleaned(const Component& cleaned, int x, int y, float code) {
  with_code_writer(cleaned,
                   [&](auto write) { write(x, y, clamped(code, 0.0F, static_cast<float>(cleaned.max_code))); });
}

}  // namespace tonemap

// The constants of the per-pixel maths for one frame.
#pragma once

#include <array>
#include <cstdint>

#include "core/format/colorimetry.h"
#include "core/format/dolby.h"
#include "core/format/pq.h"
#include "core/pixel/steps.h"
#include "core/tone/axis.h"
#include "core/tone/scene.h"
#include "core/tone/tuning.h"

namespace tonemap {

using Weights = std::array<float, 3>;

inline Weights narrowed(const Vector3& vector, double scale = 1) {
  return {static_cast<float>(vector[0] * scale), static_cast<float>(vector[1] * scale),
          static_cast<float>(vector[2] * scale)};
}

inline std::array<Weights, 3> narrowed(const Matrix3& matrix, double scale = 1) {
  return {narrowed(matrix[0], scale), narrowed(matrix[1], scale), narrowed(matrix[2], scale)};
}

// Y'CbCr to R'G'B', with luma weighing 1.
struct ChromaToRgb {
  float red_per_cr;
  float green_per_cb;
  float green_per_cr;
  float blue_per_cb;
};

// A sensor's piecewise-linear curve, as a sum of ramps.
struct Decompanding {
  int knees;  // 0 is none
  float first_level;
  std::array<float, kMaxKnees> starts;
  std::array<float, kMaxKnees> slope_changes;
};

// The gains are for a mosaic and for linear RGB, the clip for any light sensor, and the rest for a mosaic.
struct SensorLevels {
  float black;
  float scale;
  Weights gains;
  float clip;         // the light at which the sensor saturates; at most 1
  float root_offset;  // light that is added before the demosaic takes its root, and taken off after
};

struct OnePieceMmr {
  DolbyPiece piece;
  float low;  // the outer pivots, which bound the result
  float high;
};

struct DolbyParams {
  const DolbyTables* tables;
  std::array<bool, 3> has_mmr;
  bool has_chroma_mmr;  // luma is polynomial, and each chroma curve is one piece of MMR
  std::array<OnePieceMmr, 2> chroma_mmr;
  std::array<Weights, 3> to_signal;
  Weights signal_offset;
  std::array<Weights, 3> to_rgb;
};

struct DecodeParams {
  bool is_rgb;
  bool is_dolby;
  bool by_highest;  // a level is the highest channel, not luminance
  bool is_mosaic;   // its reader gives linear RGB
  Transfer transfer;
  ChromaToRgb matrix;
  Weights luminance;        // decoded RGB to a level
  Weights scene_luminance;  // for HLG's system gamma
  float top_light;          // of linear RGB
  float channel_level;      // of decoded light of 1
  DolbyParams dolby;
  Decompanding decompanding;
};

enum class Rendering : std::uint8_t {
  kSignal,  // R'G'B' goes through as it is, even beyond black and white
  kCopy,    // the same, where each sample only has to be moved and requantised
  kClip,
  kEqualize,
  kCurve,
  kFalseColor,
};

struct RenderParams {
  Rendering rendering;
  SceneKind kind;
  bool local_contrast;
  bool dehazes;
  bool keeps_highlights;             // light is in units of an HDR output's peak
  bool promotes;                     // the picture is made as SDR codes, which grading takes to an HDR output's
  bool grades;                       // a palette, a colour table or a view follows the curve
  std::array<Weights, 3> to_output;  // decoded RGB to output primaries, colour correction included
  std::array<Weights, 3> to_plain;   // the same without correction
  Weights luminance;                 // of the output's primaries
  std::array<Weights, 3> promotion;  // the primaries of those codes to the output's
  float white_light;                 // 1, unless it keeps highlights
  float exposure_gain;               // where no table holds it
  float gain_limit;                  // on local contrast
  float split_x;                     // columns left of it get the plain rendition
  float inverse_gamma;               // of the codes that the picture is made as
};

struct EncodeParams {
  Transfer transfer;
  float inverse_gamma;
  float share_of_range;  // of PQ or HLG, that a light of 1 has
  float hlg_exponent;    // of luminance, in the inverse OOTF
  Weights luminance;
  bool monochrome;
  Weights luma;
  float cb_per_blue;  // per unit of B' - Y'
  float cr_per_red;
};

// An entry of a colour table is red, green, blue and a spare, which the device reads with one instruction.
inline constexpr int kEntryFloats = 4;

// A 1D or 3D table of output RGB.
struct ColorTableView {
  const float* entries = nullptr;
  int size = 0;
  bool cubic = false;
  Weights domain_low{};
  Weights index_per_value{};
};

struct PixelParams {
  Steps steps;
  DecodeParams decode;
  RenderParams render;
  EncodeParams encode;
  ColorTableView palette;
  ColorTableView shaper;
  ColorTableView lut;
};

}  // namespace tonemap

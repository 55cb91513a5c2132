// The constants of the per-pixel maths for one frame.
#pragma once

#include <array>
#include <cstdint>

#include "core/format/colorimetry.h"
#include "core/format/dolby.h"
#include "core/format/pq.h"
#include "core/pixel/steps.h"
#include "core/pixel/tuning.h"
#include "core/tone/axis.h"
#include "core/tone/scene.h"

namespace tonemap {

using Weights = std::array<float, 3>;

inline Weights narrowed(const Vector3& vector, double scale = 1) {
  return {static_cast<float>(vector[0] * scale), static_cast<float>(vector[1] * scale),
          static_cast<float>(vector[2] * scale)};
}

inline std::array<Weights, 3> narrowed(const Matrix3& matrix, double scale = 1) {
  return {narrowed(matrix[0], scale), narrowed(matrix[1], scale), narrowed(matrix[2], scale)};
}

// The chroma coefficients of the Y'CbCr to R'G'B' matrix. The luma coefficients are all 1.
struct ChromaToRgb {
  float red_per_cr;
  float green_per_cb;
  float green_per_cr;
  float blue_per_cb;
};

inline ChromaToRgb chroma_to_rgb(const Colorimetry& colorimetry) {
  const double red = 2 * (1 - colorimetry.kr);
  const double blue = 2 * (1 - colorimetry.kb);
  const double kg = 1 - colorimetry.kr - colorimetry.kb;
  return {static_cast<float>(red), static_cast<float>(-blue * colorimetry.kb / kg),
          static_cast<float>(-red * colorimetry.kr / kg), static_cast<float>(blue)};
}

// A sensor's piecewise-linear curve, as a sum of ramps.
struct Decompanding {
  int knees;  // 0 if the sensor does not compand
  float first_level;
  std::array<float, kMaxKnees> starts;
  std::array<float, kMaxKnees> slope_changes;
};

// Levels for reading a sensor. `gains` apply to a mosaic and to linear RGB, `clip` to any light sensor, and the rest to
// a mosaic.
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
  bool level_is_max_rgb;  // a pixel's level is its highest channel and not its luminance
  bool is_mosaic;         // the input is Bayer, which the reader demosaics to linear RGB
  Transfer transfer;
  ChromaToRgb matrix;
  Weights luminance;        // the weights that turn decoded RGB into a level
  Weights scene_luminance;  // the luminance weights of the HLG OOTF
  float top_light;          // where linear RGB clips after white balance
  float channel_level;      // the level that a decoded light of 1 has
  DolbyParams dolby;
  Decompanding decompanding;
};

enum class Rendering : std::uint8_t {
  kSignal,  // R'G'B' passes through unchanged, even beyond black and white
  kCopy,    // like kSignal, but with the same sampling on both sides, so samples are only moved and requantised
  kClip,
  kEqualize,
  kCurve,
  kFalseColor,
};

// In the split view, pixels where at() is negative are shown without tone mapping.
struct SplitLine {
  float per_x;
  float per_y;
  float offset;

  TONEMAP_SHARED float at(int x, int y) const {
    return (per_x * static_cast<float>(x)) + (per_y * static_cast<float>(y)) + offset;
  }
};

struct RenderParams {
  Rendering rendering;
  SceneKind kind;
  bool local_contrast;
  bool dehazes;
  bool keeps_highlights;             // the output is HDR, and light is in units of its peak
  bool wraps_sdr_in_hdr;             // the picture is rendered as SDR codes, which grade() converts to the HDR output's
  bool lut_gives_sdr;                // the colour table comes before that conversion
  bool grades;                       // a palette, a colour table or a view follows the curve
  std::array<Weights, 3> to_output;  // decoded RGB to output primaries, colour correction included
  std::array<Weights, 3> to_plain;   // like to_output, but without colour correction
  Weights luminance;                 // of the output's primaries
  std::array<Weights, 3> sdr_to_hdr_primaries;  // from the primaries of those SDR codes to the output's
  float white_light;                            // the output light of reference white: 1 unless keeps_highlights
  float exposure_gain;                          // for the methods whose table does not include exposure
  float gain_limit;                             // the most that local contrast may brighten a pixel
  bool splits;
  SplitLine split_line;
  float inverse_gamma;  // the encoding exponent of the codes that the shader renders
};

struct EncodeParams {
  Transfer transfer;
  float inverse_gamma;
  float share_of_range;  // the fraction of the PQ or HLG range that a light of 1 reaches
  float hlg_exponent;    // the exponent of luminance in the inverse OOTF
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

// Alpha is raised by this much where it weighs colours, so that a wholly transparent area keeps its own.
inline constexpr float kLeastAlphaWeight = 1e-4F;

struct PixelParams {
  Steps steps;
  DecodeParams decode;
  RenderParams render;
  EncodeParams encode;
  EncodeParams scaled_encode;  // encodes the light that resampling gives
  ColorTableView palette;
  ColorTableView shaper;
  ColorTableView lut;
};

}  // namespace tonemap

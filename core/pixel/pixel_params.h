// The constants of the per-pixel maths for one frame.
#pragma once

#include <array>
#include <cstdint>

#include "core/format/colorimetry.h"
#include "core/tone/axis.h"
#include "core/tone/scene.h"
#include "core/tone/tuning.h"

namespace tonemap {

using Weights = std::array<float, 3>;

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

// Black and scale are for a mosaic; the gains are for linear RGB too.
struct SensorLevels {
  float black;
  float scale;
  Weights gains;
};

struct DecodeParams {
  bool is_rgb;
  bool is_mosaic;  // its reader gives linear RGB
  Transfer transfer;
  ChromaToRgb matrix;
  Weights luminance;        // decoded RGB to a level
  Weights scene_luminance;  // for HLG's system gamma
  float top_light;          // of linear RGB
  float channel_level;      // of decoded light of 1
  SensorLevels levels;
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
  bool grades;                       // a palette, a colour table or a view follows the curve
  std::array<Weights, 3> to_output;  // decoded RGB to output primaries, colour correction included
  std::array<Weights, 3> to_plain;   // the same without correction
  Weights luminance;                 // of the output's primaries
  float exposure_gain;               // where no table holds it
  float gain_limit;                  // on local contrast
  float split_x;                     // columns left of it get the plain rendition
};

struct EncodeParams {
  Transfer transfer;
  float inverse_gamma;
  bool monochrome;
  Weights luma;
  float cb_per_blue;  // per unit of B' - Y'
  float cr_per_red;
};

// A 1D or 3D table of output RGB, as three arrays, one after the other.
struct ColorTableView {
  const float* entries = nullptr;
  int size = 0;
  bool cubic = false;
  Weights domain_low{};
  Weights index_per_value{};
};

struct PixelParams {
  DecodeParams decode;
  RenderParams render;
  EncodeParams encode;
  ColorTableView palette;
  ColorTableView shaper;
  ColorTableView lut;
};

}  // namespace tonemap

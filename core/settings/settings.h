// What a user can choose. The element's properties write here; a frame reads one consistent copy.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>

#include "core/base/geometry.h"
#include "core/format/colorimetry.h"

namespace tonemap {

struct ColorTable;

// One value of an enumeration, as users see it.
template <class Enum>
struct Choice {
  Enum value;
  const char* nick;
  const char* description;
};

enum class Method : std::uint8_t {
  kAuto,
  kAdaptive,
  kEqualize,
  kBt2390,
  kBt2446a,
  kHable,
  kReinhard,
  kMobius,
  kLinear,
  kNone,
  kNatural,
};

inline constexpr auto kMethods = std::to_array<Choice<Method>>({
    {Method::kAuto, "auto", "natural for PQ and HLG, and from floats to HDR; none from SDR to HDR; else adaptive"},
    {Method::kAdaptive, "adaptive", "Slope-limited histogram curve with local contrast"},
    {Method::kEqualize, "equalize", "Textbook histogram equalisation of log luminance"},
    {Method::kBt2390, "bt2390", "ITU-R BT.2390 EETF: keeps the grade, rolls off highlights"},
    {Method::kBt2446a, "bt2446a", "ITU-R BT.2446 method A luminance curve"},
    {Method::kHable, "hable", "John Hable's filmic curve"},
    {Method::kReinhard, "reinhard", "Reinhard's photographic operator with a white point"},
    {Method::kMobius, "mobius", "Unchanged to 30% of white, then a Moebius shoulder"},
    {Method::kLinear, "linear", "Scale the peak to white"},
    {Method::kNone, "none", "Convert and clip"},
    {Method::kNatural, "natural", "A global curve keyed to the scene's brightness"},
});

enum class Border : std::uint8_t { kReplicate, kWrap, kMirror, kConstant, kNone };

inline constexpr auto kBorders = std::to_array<Choice<Border>>({
    {Border::kReplicate, "replicate", "Repeat the edge pixel"},
    {Border::kWrap, "wrap", "Continue from the opposite edge"},
    {Border::kMirror, "mirror", "Reflect the picture, edge pixel included"},
    {Border::kConstant, "constant", "The grey of border-value"},
    {Border::kNone, "none", "Leave pixels whose window leaves the frame unfiltered"},
});

enum class Palette : std::uint8_t { kGray, kBlackHot, kIron, kTurbo };

inline constexpr auto kPalettes = std::to_array<Choice<Palette>>({
    {Palette::kGray, "gray", "Black to white"},
    {Palette::kBlackHot, "black-hot", "White to black"},
    {Palette::kIron, "iron", "Black through violet, red and yellow to white"},
    {Palette::kTurbo, "turbo", "Blue through green and yellow to red"},
});

enum class View : std::uint8_t { kPicture, kSplit, kFalseColor, kGradient };

inline constexpr auto kViews = std::to_array<Choice<View>>({
    {View::kPicture, "picture", "The result"},
    {View::kSplit, "split", "The plain rendition on the left, the result on the right"},
    {View::kFalseColor, "false-color", "Input luminance as colour"},
    {View::kGradient, "gradient", "Gradient magnitude of the result's luma"},
});

enum class Sensor : std::uint8_t { kAuto, kThermal, kLight };

inline constexpr auto kSensors = std::to_array<Choice<Sensor>>({
    {Sensor::kAuto, "auto", "Told from the counts"},
    {Sensor::kThermal, "thermal", "A large offset, and no true black"},
    {Sensor::kLight, "light", "Proportional to light, above a black level"},
});

enum class WhiteBalance : std::uint8_t { kAuto, kManual, kProbe };

inline constexpr auto kWhiteBalances = std::to_array<Choice<WhiteBalance>>({
    {WhiteBalance::kAuto, "auto", "Found from the scene for Bayer input; channel-gains for all else"},
    {WhiteBalance::kManual, "manual", "channel-gains"},
    {WhiteBalance::kProbe, "probe", "The first of probe-points is grey"},
});

// The values are those of GstVideoOrientationMethod.
enum class Direction : std::uint8_t {
  kIdentity,
  kRight,
  kUpsideDown,
  kLeft,
  kMirrored,
  kFlipped,
  kTransposed,
  kAntiTransposed,
  kAuto,  // the caller replaces it by what the frames' metadata says; an engine takes it for kIdentity
};

inline constexpr auto kDirections = std::to_array<Choice<Direction>>({
    {Direction::kIdentity, "identity", "As it is"},
    {Direction::kRight, "90r", "A quarter turn clockwise"},
    {Direction::kUpsideDown, "180", "A half turn"},
    {Direction::kLeft, "90l", "A quarter turn anticlockwise"},
    {Direction::kMirrored, "horiz", "Left and right change places"},
    {Direction::kFlipped, "vert", "Top and bottom change places"},
    {Direction::kTransposed, "ul-lr", "Mirrored about the diagonal from the upper left"},
    {Direction::kAntiTransposed, "ur-ll", "Mirrored about the diagonal from the upper right"},
    {Direction::kAuto, "auto", "As the video's orientation tag says"},
});

enum class LensModel : std::uint8_t { kNone, kRadial, kFisheye };

inline constexpr auto kLensModels = std::to_array<Choice<LensModel>>({
    {LensModel::kNone, "none", "No correction"},
    {LensModel::kRadial, "radial", "OpenCV's standard model; ROS's plumb_bob and rational_polynomial"},
    {LensModel::kFisheye, "fisheye", "OpenCV's fisheye model; ROS's equidistant"},
});

// In pixels. As in OpenCV, the centre of the first pixel is at 0, 0.
struct CameraMatrix {
  double fx = 0;  // 0 if the matrix is not set
  double fy = 0;
  double cx = 0;
  double cy = 0;
  bool operator==(const CameraMatrix&) const = default;
};

// Make one with lens_distortion_of().
struct LensDistortion {
  std::array<double, 14> coefficients{};  // in OpenCV's order
  int count = 0;
  // The angles from the axis, in radians, up to which each model does not fold back.
  double radial_reach = 1.57;
  double fisheye_reach = 3.14;
  bool operator==(const LensDistortion&) const = default;
};

inline constexpr int kMostCounts = 0xFFFF;
inline constexpr int kMaxKnees = 32;
inline constexpr double kMaxLinearCounts = 1 << 24;

struct Knee {
  double code;
  double linear;
};

struct Knees {
  std::array<Knee, kMaxKnees> knees{};
  int count = 0;
};

inline constexpr int kMaxBins = 4096;
inline constexpr int kMaxProbes = 256;
inline constexpr int kMaxSigmaPixels = 16;

struct ProbePoints {
  std::array<Point, kMaxProbes> centres{};
  int count = 0;
};

struct Settings {
  Method method = Method::kAuto;
  int bins = 1024;
  double reference_white_nits = 203;
  double source_peak_nits = 0;  // 0 means that the peak is measured
  double target_peak_nits = 1000;
  double adaptation_seconds = 1;
  bool freeze = false;
  double strength = 1;
  double max_gain = 4;
  double local_contrast = 1;
  Rect metering_region;  // empty is the whole frame
  int range_min_counts = -1;
  int range_max_counts = 0;
  Palette palette = Palette::kGray;
  double dehaze = 0;

  Sensor sensor = Sensor::kAuto;
  double black_level_counts = -1;  // negative means that it is estimated
  double white_level_counts = 0;   // 0 means that it is estimated, or taken from the format
  Knees decompand;
  WhiteBalance white_balance = WhiteBalance::kAuto;
  Vector3 channel_gains{1, 1, 1};
  std::optional<Matrix3> color_matrix;

  double blur_sigma_pixels = 0;
  double sharpen_amount = 0;
  double sharpen_sigma_pixels = 1;
  double sharpen_threshold_codes = 0;
  Border border = Border::kReplicate;
  double border_value = 0;

  double exposure_stops = 0;
  double saturation = 1;
  double temperature = 0;
  double tint = 0;
  std::shared_ptr<const ColorTable> lut;
  bool lut_gives_sdr = false;  // then it comes before the conversion to HDR output
  bool dither = true;

  View view = View::kPicture;
  bool show_scope = false;
  bool report = false;
  ProbePoints probes;
  int probe_size_pixels = 20;

  Rect crop;  // empty is the whole frame
  Direction direction = Direction::kIdentity;
  bool adds_borders = true;
  Vector3 fill_color{0, 0, 0};  // the output's R'G'B', from 0 to 1

  LensModel lens_model = LensModel::kNone;
  CameraMatrix lens_matrix;
  LensDistortion lens_distortion;
  Size lens_size;  // of the calibration; empty is that of lens_picture
  double lens_zoom = 1;
  Vector3 lens_view_degrees{0, 0, 0};  // pan, tilt and roll
  Rect lens_picture;                   // the part of the frame that the lens has drawn; empty is all of it

  double denoise = 0;
  bool corrects_defects = false;
  bool destripes = false;
  Vector3 vignetting{1, 1, 1};  // the gains at the corners
};

}  // namespace tonemap

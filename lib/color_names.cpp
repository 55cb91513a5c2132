#include "lib/color_names.h"

#include <algorithm>
#include <span>
#include <stdexcept>
#include <string>

#include "core/settings_text.h"

namespace tonemap::lib {
namespace {

constexpr int kUnspecified = 2;
constexpr int kIdentityMatrix = 0;
constexpr int kMostCodePoint = 255;
// H.273 has no code points for these, which GStreamer knows.
constexpr int kAdobePrimaries = 256;
constexpr int kGamma18 = 256;
constexpr int kGamma20 = 257;

// As in ITU-T H.273.
struct CodePoints {
  int primaries = kUnspecified;
  int transfer = kUnspecified;
  int matrix = kUnspecified;
  std::optional<bool> full_range;
};

struct NamedColors {
  std::string_view name;
  CodePoints points;
};

constexpr auto kNamedColors = std::to_array<NamedColors>({
    {"bt2100-pq", {9, 16, 9, false}},
    {"bt2100-hlg", {9, 18, 9, false}},
    {"bt709", {1, 1, 1, false}},
    {"bt601", {6, 6, 6, false}},
    {"bt2020", {9, 15, 9, false}},
    {"bt2020-10", {9, 14, 9, false}},
    {"smpte240m", {7, 7, 7, false}},
    {"sRGB", {1, 13, kIdentityMatrix, true}},
    {"srgb", {1, 13, kIdentityMatrix, true}},
    {"linear", {1, 8, kIdentityMatrix, true}},
});

// The code point of each value of GStreamer's enums.
constexpr std::array kGstMatrices{kUnspecified, kIdentityMatrix, 4, 1, 6, 7, 9};
constexpr std::array kGstTransfers{kUnspecified, 8, kGamma18, kGamma20, 4, 1, 7, 13, 5, 9, 10, 15, 4, 14, 16, 18, 6};
constexpr std::array kGstPrimaries{kUnspecified, 1, 4, 5, 6, 7, 8, 9, kAdobePrimaries, 10, 11, 12, 22};

constexpr Chromaticity kIlluminantC{0.310, 0.316};
constexpr Primaries kSmpte170{{0.630, 0.340}, {0.310, 0.595}, {0.155, 0.070}, kD65};

template <class Meaning>
struct CodePoint {
  int value;
  Meaning meaning;
};

constexpr auto kPrimaries = std::to_array<CodePoint<Primaries>>({
    {1, kRec709},
    {4, {{0.67, 0.33}, {0.21, 0.71}, {0.14, 0.08}, kIlluminantC}},
    {5, {{0.64, 0.33}, {0.29, 0.60}, {0.15, 0.06}, kD65}},
    {6, kSmpte170},
    {7, kSmpte170},
    {8, {{0.681, 0.319}, {0.243, 0.692}, {0.145, 0.049}, kIlluminantC}},
    {9, kRec2020},
    {10, {{1, 0}, {0, 1}, {0, 0}, kEqualEnergy}},
    {11, {{0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}, {0.314, 0.351}}},
    {12, {{0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}, kD65}},
    {22, {{0.630, 0.340}, {0.295, 0.605}, {0.155, 0.077}, kD65}},
    {kAdobePrimaries, {{0.64, 0.33}, {0.21, 0.71}, {0.15, 0.06}, kD65}},
});

constexpr auto kMatrices = std::to_array<CodePoint<LumaWeights>>({
    {1, kBt709Luma},
    {4, {0.30, 0.11}},
    {5, kBt601Luma},
    {6, kBt601Luma},
    {7, {0.212, 0.087}},
    {9, kBt2020Luma},
});

struct Curve {
  Transfer transfer = Transfer::kGamma;
  double gamma = kDisplayGamma;
};

// SDR camera curves are all meant for a display with the BT.1886 EOTF.
constexpr Curve kBt1886;
constexpr auto kCurves = std::to_array<CodePoint<Curve>>({
    {1, kBt1886},
    {4, {Transfer::kGamma, 2.2}},
    {5, {Transfer::kGamma, 2.8}},
    {6, kBt1886},
    {7, kBt1886},
    {8, {Transfer::kLinear}},
    {11, kBt1886},
    {12, kBt1886},
    {13, {Transfer::kSrgb}},
    {14, kBt1886},
    {15, kBt1886},
    {16, {Transfer::kPq}},
    {18, {Transfer::kHlg}},
    {kGamma18, {Transfer::kGamma, 1.8}},
    {kGamma20, {Transfer::kGamma, 2}},
});

// Empty for the code points that are unspecified or reserved, which encoders write when they know no better.
template <class Meaning, std::size_t kCount>
std::optional<Meaning> meaning_of(const std::array<CodePoint<Meaning>, kCount>& table, int value, const char* what) {
  if (value == 0 || value == kUnspecified || value == 3) return std::nullopt;
  const auto found = std::ranges::find(table, value, &CodePoint<Meaning>::value);
  if (found != table.end()) return found->meaning;
  throw std::runtime_error(std::string("its ") + what + ", " + std::to_string(value) + " in H.273, is not supported");
}

StatedColors colors_of(const CodePoints& points, bool is_convention) {
  StatedColors colors{.describes_rgb = points.matrix == kIdentityMatrix, .is_convention = is_convention};
  if (const std::optional<Curve> curve = meaning_of(kCurves, points.transfer, "transfer function")) {
    colors.tags.transfer = curve->transfer;
    colors.tags.gamma = curve->gamma;
  }
  colors.tags.primaries = meaning_of(kPrimaries, points.primaries, "set of primaries");
  colors.tags.matrix = meaning_of(kMatrices, points.matrix, "matrix");
  colors.tags.full_range = points.full_range;
  return colors;
}

// Removes a number, and any colon after it, from the front of `rest`.
int take_field(std::string_view& rest, int high) {
  const std::size_t length = std::min(rest.find(':'), rest.size());
  const int value = integer_from(rest.substr(0, length), 0, high);
  rest.remove_prefix(std::min(length + 1, rest.size()));
  return value;
}

int take_gst_field(std::string_view& rest, std::span<const int> code_points) {
  return code_points[take_field(rest, static_cast<int>(code_points.size()) - 1)];
}

CodePoints numbered_points(std::string_view rest) {
  constexpr std::string_view kH273 = "h273:";
  CodePoints points;
  if (rest.starts_with(kH273)) {
    rest.remove_prefix(kH273.size());
    for (int* field : {&points.primaries, &points.transfer, &points.matrix}) *field = take_field(rest, kMostCodePoint);
    if (!rest.empty()) points.full_range = take_field(rest, 1) == 1;
  } else {
    if (const int range = take_field(rest, 2); range != 0) points.full_range = range == 1;
    points.matrix = take_gst_field(rest, kGstMatrices);
    points.transfer = take_gst_field(rest, kGstTransfers);
    points.primaries = take_gst_field(rest, kGstPrimaries);
  }
  if (!rest.empty()) throw std::runtime_error("it has too many numbers");
  return points;
}

}  // namespace

StatedColors colors_named(std::string_view text) try {
  if (text.empty()) return {};
  const auto* named = std::ranges::find(kNamedColors, text, &NamedColors::name);
  if (named != kNamedColors.end()) return colors_of(named->points, true);
  if (text.find(':') == std::string_view::npos) {
    throw std::runtime_error("it is no name such as bt2100-pq, bt2100-hlg, bt709, sRGB or linear");
  }
  return colors_of(numbered_points(text), false);
} catch (const std::runtime_error& cause) {
  throw std::runtime_error("The colorimetry \"" + std::string(text) + "\" cannot be used: " + cause.what());
}

std::optional<ChromaSiting> siting_named(std::string_view text) {
  if (text.empty()) return std::nullopt;
  if (text == "left" || text == "mpeg2") return ChromaSiting{true, false};
  if (text == "center" || text == "jpeg") return ChromaSiting{false, false};
  if (text == "topleft" || text == "cosited") return ChromaSiting{true, true};
  if (text == "top" || text == "v-cosited") return ChromaSiting{false, true};
  throw std::runtime_error("The chroma site \"" + std::string(text) + "\" is none of left, center, topleft and top");
}

}  // namespace tonemap::lib

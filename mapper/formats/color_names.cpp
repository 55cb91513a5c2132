#include "mapper/formats/color_names.h"

#include <algorithm>
#include <span>
#include <stdexcept>
#include <string>

#include "mapper/options/text.h"

namespace tonemap {
namespace {

using h273::kRgbMatrix;
using h273::kUnspecified;

constexpr int kMostCodePoint = 255;
constexpr int kLog100 = 9;
constexpr int kLog316 = 10;
// H.273 has no code points for these, which GStreamer knows.
constexpr int kAdobePrimaries = 256;
constexpr int kGamma18 = 256;
constexpr int kGamma20 = 257;
constexpr int kAdobeGamma = 258;

struct NamedColors {
  std::string_view name;
  ColorTags tags;
};

constexpr auto kNamedColors = std::to_array<NamedColors>({
    {"bt2100-pq", {9, 16, 9, false}},
    {"bt2100-hlg", {9, 18, 9, false}},
    {"bt709", {1, 1, 1, false}},
    {"bt601", {6, 6, 6, false}},
    {"bt2020", {9, 15, 9, false}},
    {"bt2020-10", {9, 14, 9, false}},
    {"smpte240m", {7, 7, 7, false}},
    {"sRGB", {1, 13, kRgbMatrix, true}},
    {"srgb", {1, 13, kRgbMatrix, true}},
    {"linear", {1, 8, kRgbMatrix, true}},
});

// The code point of each value of GStreamer's enums.
constexpr std::array kGstMatrices{kUnspecified, kRgbMatrix, 4, 1, 6, 7, 9};
constexpr std::array kGstTransfers{kUnspecified, 8,       kGamma18, kGamma20,    4,  1,  7,  13, 5,
                                   kLog100,      kLog316, 15,       kAdobeGamma, 14, 16, 18, 6};
constexpr std::array kGstPrimaries{kUnspecified, 1, 4, 5, 6, 7, 8, 9, kAdobePrimaries, 10, 11, 12, 22};

constexpr Chromaticity kIlluminantC{0.310, 0.316};
constexpr Primaries kBt470Bg{{0.64, 0.33}, {0.29, 0.60}, {0.15, 0.06}, kD65};
constexpr Primaries kEbu3213{{0.630, 0.340}, {0.295, 0.605}, {0.155, 0.077}, kD65};
constexpr Primaries kSmpte170{{0.630, 0.340}, {0.310, 0.595}, {0.155, 0.070}, kD65};

template <class Meaning>
struct CodePoint {
  int value;
  Meaning meaning;
};

constexpr auto kPrimaries = std::to_array<CodePoint<Primaries>>({
    {1, kRec709},
    {4, {{0.67, 0.33}, {0.21, 0.71}, {0.14, 0.08}, kIlluminantC}},
    {5, kBt470Bg},
    {6, kSmpte170},
    {7, kSmpte170},
    {8, {{0.681, 0.319}, {0.243, 0.692}, {0.145, 0.049}, kIlluminantC}},
    {9, kRec2020},
    {10, {{1, 0}, {0, 1}, {0, 0}, kEqualEnergy}},
    {11, {{0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}, {0.314, 0.351}}},
    {12, {{0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}, kD65}},
    {22, kEbu3213},
    {kAdobePrimaries, {{0.64, 0.33}, {0.21, 0.71}, {0.15, 0.06}, kD65}},
});

struct LumaWeights {
  double kr;
  double kb;
};

constexpr LumaWeights kBt601Luma{0.299, 0.114};
constexpr auto kMatrices = std::to_array<CodePoint<LumaWeights>>({
    {1, {0.2126, 0.0722}},
    {4, {0.30, 0.11}},
    {5, kBt601Luma},
    {6, kBt601Luma},
    {7, {0.212, 0.087}},
    {9, {0.2627, 0.0593}},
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
    {8, {Transfer::kLinear, 1}},
    {11, kBt1886},
    {12, kBt1886},
    {13, {Transfer::kSrgb}},
    {14, kBt1886},
    {15, kBt1886},
    {16, {Transfer::kPq}},
    {18, {Transfer::kHlg}},
    {kGamma18, {Transfer::kGamma, 1.8}},
    {kGamma20, {Transfer::kGamma, 2}},
    {kAdobeGamma, {Transfer::kGamma, 2.2}},
});

template <class Meaning, std::size_t kCount>
Meaning meaning_of(const std::array<CodePoint<Meaning>, kCount>& table, int point, const char* what) {
  const auto found =
      std::ranges::find(table, h273::is_stated(point) ? point : h273::kBt709, &CodePoint<Meaning>::value);
  if (found != table.end()) return found->meaning;
  throw std::runtime_error(std::string("The ") + what + ", " + std::to_string(point) + " in H.273, is not supported");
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

ColorTags numbered_tags(std::string_view rest) {
  constexpr std::string_view kH273 = "h273:";
  ColorTags tags;
  if (rest.starts_with(kH273)) {
    rest.remove_prefix(kH273.size());
    for (int* field : {&tags.primaries, &tags.transfer, &tags.matrix}) *field = take_field(rest, kMostCodePoint);
    if (!rest.empty()) tags.full_range = take_field(rest, 1) == 1;
  } else {
    // The ranges are unknown, full, limited, and that of floats from 0 to 1.
    if (const int range = take_field(rest, 3); range != 0) tags.full_range = range != 2;
    tags.matrix = take_gst_field(rest, kGstMatrices);
    tags.transfer = take_gst_field(rest, kGstTransfers);
    tags.primaries = take_gst_field(rest, kGstPrimaries);
  }
  if (!rest.empty()) throw std::runtime_error("it has too many numbers");
  return tags;
}

// Unknown, which is 0, for a code point that GStreamer lacks.
std::string gst_field(std::span<const int> code_points, int point) {
  return std::to_string((std::ranges::find(code_points, point) - code_points.begin()) % std::ssize(code_points));
}

}  // namespace

StatedColors colors_named(std::string_view text) try {
  if (text.empty()) return {};
  const auto* named = std::ranges::find(kNamedColors, text, &NamedColors::name);
  if (named != kNamedColors.end()) return {named->tags, true};
  if (text.find(':') == std::string_view::npos) throw std::runtime_error("there is no such name");
  return {numbered_tags(text), false};
} catch (const std::runtime_error& cause) {
  throw std::runtime_error("\"" + std::string(text) +
                           "\" is not a colorimetry such as bt2100-pq, bt709 or 1:6:14:7: " + cause.what());
}

StatedColors supported_colors_named(std::string_view text) {
  const StatedColors colors = colors_named(text);
  colorimetry_of(colors.tags);
  return colors;
}

std::string numbered_text(const ColorTags& tags) {
  const char* stated_range = tags.full_range == true ? "1:" : "2:";
  return (tags.full_range ? stated_range : "0:") + gst_field(kGstMatrices, tags.matrix) + ":" +
         gst_field(kGstTransfers, tags.transfer) + ":" + gst_field(kGstPrimaries, tags.primaries);
}

Colorimetry colorimetry_of(const ColorTags& tags) {
  if (tags.transfer == kLog100 || tags.transfer == kLog316) {
    throw std::runtime_error("The logarithmic transfer functions log100 and log316 are not supported");
  }
  const auto [transfer, gamma] = meaning_of(kCurves, tags.transfer, "transfer function");
  const Primaries primaries = meaning_of(kPrimaries, tags.primaries, "set of primaries");
  LumaWeights luma{};
  if (tags.matrix == h273::kMatrixFromPrimaries) {
    const Vector3 weights = luminance_weights(primaries);
    luma = {weights[0], weights[2]};
  } else {
    luma = meaning_of(kMatrices, tags.matrix, "matrix");
  }
  return {transfer, gamma, primaries, luma.kr, luma.kb, tags.full_range.value_or(false)};
}

bool shows_as_bt709(const Primaries& primaries) {
  return primaries == kRec709 || primaries == kBt470Bg || primaries == kSmpte170 || primaries == kEbu3213;
}

std::optional<ChromaSiting> siting_named(std::string_view text) {
  if (text.empty()) return std::nullopt;
  if (text == "left" || text == "mpeg2") return ChromaSiting{true, false};
  if (text == "center" || text == "jpeg") return ChromaSiting{false, false};
  if (text == "topleft" || text == "cosited") return ChromaSiting{true, true};
  if (text == "top" || text == "v-cosited") return ChromaSiting{false, true};
  throw std::runtime_error("The chroma site \"" + std::string(text) + "\" is none of left, center, topleft and top");
}

}  // namespace tonemap

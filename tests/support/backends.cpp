#include "tests/support/backends.h"

#include <algorithm>
#include <cmath>

#include "core/settings/settings.h"
#include "tests/reference/filters.h"
#include "tests/reference/tonemapper.h"

namespace test {
namespace {

void require_gpu() {
  if (has_gpu()) return;
  ASSERT_STRNE(g_getenv("TONEMAP_REQUIRE_GPU"), "1") << "There is no GPU, or this build has no CUDA engine";
  GTEST_SKIP() << "No GPU";
}

// The deepest format with the same samples. Its range is limited, so that it keeps most of the overshoot of scaling.
Video deepened(const Video& video) {
  const reference::Encoding encoding = video.encoding();
  Video deep = video;
  deep.format = encoding.chroma_step_x == 1 ? "Y444_16LE" : "I422_12LE";
  if (encoding.chroma_step_y == 2) deep.format = "P016_LE";
  if (encoding.model == reference::Model::kRgb) deep.format = encoding.alpha_bits > 0 ? "RGBA64_LE" : "RGB_16LE";
  if (encoding.model == reference::Model::kGray) deep.format = "GRAY16_LE";
  GstVideoColorimetry tags{};
  EXPECT_TRUE(gst_video_colorimetry_from_string(&tags, video.colorimetry.c_str()));
  tags.range = GST_VIDEO_COLOR_RANGE_16_235;
  const g_autofree char* text = gst_video_colorimetry_to_string(&tags);
  deep.colorimetry = text;
  return deep;
}

// The changes to the reference that show which samples are ill-conditioned. The first changes nothing.
std::vector<reference::EdgeNudge> nudges_for(const reference::Options& options, bool may_scale) {
  // A cleaned code halfway between two may be rounded to either, and the curve may amplify the difference.
  constexpr double kRoundingCodes = 0.01;
  // That nudge also flips many codes that the engine did not, which changes what denoising makes of their neighbours.
  // A finer one flips only those that float arithmetic can.
  constexpr double kFineRoundingCodes = 1e-4;
  // The engines round a sample's place in the histogram to 1/256 of a bin. `equalize` has a step at every bin.
  constexpr double kFineEdge = 3e-5;
  constexpr double kEdge = 2e-4;  // 0.05% of luminance
  const bool equalizes = options.text("method") == "equalize";
  std::vector<reference::EdgeNudge> nudges{{}, {kFineEdge, kFineEdge}, {-kFineEdge, -kFineEdge}};
  if (equalizes) {
    nudges.insert(nudges.end(), {{kEdge, -kEdge}, {-kEdge, kEdge}, {kEdge, kEdge}, {-kEdge, -kEdge}});
  } else {
    nudges.push_back({.tabulates = true});
  }
  const std::vector of_curve = nudges;
  // Rounding scaled codes can move a sample into the next bin, and PQ shows it in a channel that is all but black.
  for (reference::EdgeNudge own : of_curve) {
    own.rounds_scaled = true;
    if (may_scale) nudges.push_back(own);
  }
  const bool cleans =
      options.number("denoise") > 0 || options.text("destripe") == "true" || options.text("vignetting") != "<>";
  if (!cleans) return nudges;
  for (reference::EdgeNudge own : of_curve) {
    for (const double codes : {-kRoundingCodes, kRoundingCodes}) {
      own.cleaned = codes;
      nudges.push_back(own);
    }
  }
  nudges.insert(nudges.end(), {{.cleaned = -kFineRoundingCodes}, {.cleaned = kFineRoundingCodes}});
  return nudges;
}

}  // namespace

void OnBackend::SetUp() {
  if (GetParam() == "cuda") require_gpu();
}

void OnGpu::SetUp() { require_gpu(); }

testing::AssertionResult matches_reference(const Picture& actual, const Picture& codes, const Video& input,
                                           const Video& output, const std::string& properties) {
  const reference::Options options(properties);
  reference::Tonemapper mapper(input.encoding(), output.encoding(), options);
  const bool may_scale =
      output.width != input.width || output.height != input.height || properties.find("crop") != std::string::npos;
  // A sample on the edge of its bin may take the next step while its neighbour does not. So that a difference of the
  // two is bounded too, the reference filters the engine's own steps, which are checked first.
  const bool shows_gradient = options.text("view") == "gradient";
  // HDR is reduced to luma before it is scaled, so its gradient cannot be derived from the engine's scaled colours.
  const bool scales_hdr = may_scale && !reference::is_sdr(input.encoding());
  if (options.text("method") == "equalize" && (shows_gradient ? !scales_hdr : options.number("sharpen") > 0)) {
    // Reading the steps back clips the largest overshoots of scaling, which the engine keeps for its filters. So a
    // frame that matches the plain reference needs no more.
    const Picture plain = mapper.process(codes);
    if (auto result = matches(actual, {plain}, output)) return result;
    const std::string unfiltered = properties + " blur=0 sharpen=0" + (shows_gradient ? " view=picture" : "");
    const Video deep = deepened(output);
    const Picture steps = Direct(unfiltered, input, deep).process(codes);
    if (auto result = matches_reference(steps, codes, input, deep, unfiltered); !result) return result;
    Picture values = reference::values_of(steps, deep.encoding());
    if (shows_gradient) {
      const Plane luma = reference::luma_of(values, deep.encoding());
      values = reference::values_of(
          Image::of(luma.width, luma.height,
                    [&](int x, int y) { return Rgb{luma.at(x, y), luma.at(x, y), luma.at(x, y)}; }),
          deep.encoding());
    }
    Picture wanted = reference::codes_of(reference::filtered(values, output.encoding(), options), output.encoding());
    wanted[3] = plain[3];
    return matches(actual, {wanted}, output);
  }
  std::vector<Picture> references;
  testing::AssertionResult result = testing::AssertionFailure();
  for (const reference::EdgeNudge& nudge : nudges_for(options, may_scale)) {
    references.push_back(reference::Tonemapper(mapper).process(codes, 0, nudge));
    result = matches(actual, references, output);
    if (result) break;
  }
  return result;
}

std::vector<std::string> method_names() {
  std::vector<std::string> names;
  names.reserve(tonemap::kMethods.size());
  for (const auto& method : tonemap::kMethods) names.emplace_back(method.nick);
  return names;
}

testing::AssertionResult says_once(const std::vector<std::string>& messages, const std::string& part) {
  if (messages.size() == 1 && messages[0].find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "wanted one message with \"" << part << "\", got "
                                     << testing::PrintToString(messages);
}

}  // namespace test

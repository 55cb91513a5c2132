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

// The deepest format with the same samples.
Video deepened(const Video& video) {
  const reference::Encoding encoding = video.encoding();
  Video deep = video;
  deep.format = encoding.chroma_step_x == 1 ? "Y444_16LE" : "I422_12LE";
  if (encoding.chroma_step_y == 2) deep.format = "P016_LE";
  if (encoding.model == reference::Model::kRgb) deep.format = "RGBA64_LE";
  if (encoding.model == reference::Model::kGray) deep.format = "GRAY16_LE";
  return deep;
}

Picture opaque(Picture codes, const Video& video) {
  const reference::Encoding encoding = video.encoding();
  std::ranges::fill(codes[3].cells, encoding.bits == 0 ? 1 : std::exp2(encoding.alpha_bits) - 1);
  return codes;
}

// The changes to the reference that show which samples are ill-conditioned. The first changes nothing.
std::vector<reference::EdgeNudge> nudges_for(const reference::Options& options) {
  // A cleaned code halfway between two may be rounded to either, and the curve may amplify the difference.
  constexpr double kRoundingCodes = 0.01;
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
  const bool cleans =
      options.number("denoise") > 0 || options.text("destripe") == "true" || options.text("vignetting") != "<>";
  if (!cleans) return nudges;
  for (const reference::EdgeNudge& own : std::vector(nudges)) {
    for (const double sign : {-1, 1}) nudges.push_back({own.counted, own.shown, sign * kRoundingCodes, own.tabulates});
  }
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
  // The gradient view scales luma alone, so a scaled gradient cannot be derived from the engine's scaled colours.
  if (options.text("method") == "equalize" && (shows_gradient ? !may_scale : options.number("sharpen") > 0)) {
    const std::string unfiltered = properties + " blur=0 sharpen=0" + (shows_gradient ? " view=picture" : "");
    const Video deep = deepened(output);
    // Transparent pixels are left out of the histogram only if the output has alpha. `deep` may have alpha when
    // `output` has none, so the input is then made opaque to keep the histogram the same.
    const Picture source = output.encoding().alpha_bits > 0 ? codes : opaque(codes, input);
    const Picture steps = Direct(unfiltered, input, deep).process(source);
    if (auto result = matches_reference(steps, source, input, deep, unfiltered); !result) return result;
    Picture values = reference::values_of(steps, deep.encoding());
    if (shows_gradient) {
      const Plane luma = reference::luma_of(values, deep.encoding());
      values = reference::values_of(
          Image::of(luma.width, luma.height,
                    [&](int x, int y) { return Rgb{luma.at(x, y), luma.at(x, y), luma.at(x, y)}; }),
          deep.encoding());
    }
    Picture wanted = reference::codes_of(reference::filtered(values, output.encoding(), options), output.encoding());
    wanted[3] = mapper.process(codes)[3];
    return matches(actual, {wanted}, output);
  }
  std::vector<Picture> references;
  testing::AssertionResult result = testing::AssertionFailure();
  for (const reference::EdgeNudge& nudge : nudges_for(options)) {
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

// The quick shaders of HDR video to 8-bit Y'CbCr, which round more coarsely than the general one.
#include <hwy/targets.h>

#include <cmath>
#include <random>

#include "tests/engine/half_kernels.h"
#include "tests/reference/tonemapper.h"
#include "tests/support/backends.h"

namespace test::table_shading_test {
namespace {

class TableShading : public OnEngine {
 protected:
  void SetUp() override {
    OnEngine::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    if (lacks_half_kernels(GetParam())) GTEST_SKIP() << "The kernels are for a GPU before Ampere";
  }
};
INSTANTIATE_BOTH_BACKENDS(TableShading);

Picture quick_picture(const std::string& properties, const Video& input, const Picture& codes) {
  Direct engine(properties, input, input.as("NV12"));
  Picture picture = engine.process(codes);
  const tonemap::FramePath path = engine.engine().latest_path();
  EXPECT_TRUE(std::ranges::any_of(path.stages(), [](std::string_view stage) {
    return stage == "remap/halves-420" || stage == "remap/tables-420";
  }));
  return picture;
}

// Each block of 2x2 pixels has its own random R'G'B'. Many lie on the edge of the output's gamut, where a small error
// in light is a large one in codes.
Picture random_colors(const Video& video) {
  std::mt19937 random(1);
  std::uniform_real_distribution signal(0.0, 0.8);
  const Image blocks = Image::of(video.width / 2, video.height / 2,
                                 [&](int, int) { return Rgb{signal(random), signal(random), signal(random)}; });
  const Image signals = Image::of(video.width, video.height, [&](int x, int y) { return blocks.at(x / 2, y / 2); });
  Picture codes = reference::codes_of(reference::values_of(signals, video.encoding()), video.encoding());
  for (Plane& plane : codes) {
    std::ranges::transform(plane.cells, plane.cells.begin(), [](double code) { return std::round(code); });
  }
  return codes;
}

TEST_P(TableShading, RandomColoursStayWithinTheBound) {
  for (const char* colorimetry : {kPq, kHlg}) {
    const Video input{"P010_10LE", 768, 432, colorimetry, "mpeg2"};
    const Video output = input.as("NV12");
    const Picture codes = random_colors(input);
    const Picture wanted =
        reference::Tonemapper(input.encoding(), output.encoding(), reference::Options("")).process(codes);
    EXPECT_TRUE(matches(quick_picture(with(), input, codes), {wanted}, output, GetParam() == "cuda" ? 3 : 2));
  }
}

// With dither, the mean of a patch shows the value before rounding. A band would be a step between two neighbouring
// input codes that the general shader does not have. Even at the gamut's edge, none is as large as a code.
TEST_P(TableShading, RampsHaveNoNewBands) {
  constexpr int kSide = 16;  // whole dither patterns of luma and of chroma
  constexpr int kCodes = 800;
  for (const char* colorimetry : {kPq, kHlg}) {
    for (const auto& [cb, cr] : {std::pair{512, 512}, {490, 530}, {560, 490}}) {
      const Video input{"P010_10LE", kCodes * kSide, kSide, colorimetry, "mpeg2"};
      const Picture codes{Plane::of(input.width, kSide, [](int x, int) { return 64 + (x / kSide); }),
                          Plane(input.width / 2, kSide / 2, cb), Plane(input.width / 2, kSide / 2, cr)};
      const Picture quick = quick_picture(with("dither=true"), input, codes);
      const Picture general = Direct(with("dither=true"), input, input.as("NV12"), [](tonemap::StreamConfig& config) {
                                config.uses_quick_paths = false;
                              }).process(codes);
      for (int plane = 0; plane < 3; ++plane) {
        const Plane own = reduced(quick.at(plane), quick.at(plane).height);
        const Plane wanted = reduced(general.at(plane), general.at(plane).height);
        double largest_step = 0;
        for (int code = 1; code < kCodes; ++code) {
          largest_step = std::max(largest_step, std::abs(own.at(code, 0) - own.at(code - 1, 0) -
                                                         (wanted.at(code, 0) - wanted.at(code - 1, 0))));
        }
        EXPECT_LT(largest_step, cb == 512 ? 0.6 : 1) << colorimetry << " " << cb << " plane " << plane;
      }
    }
  }
}

void expect_exact_greys(const std::string& properties) {
  const Video input{"P010_10LE", 1024, 8, kPq, "mpeg2"};
  const Picture picture = quick_picture(
      properties, input, {Plane::of(1024, 8, [](int x, int) { return x; }), Plane(512, 4, 512), Plane(512, 4, 512)});
  EXPECT_TRUE(picture[1] == Plane(512, 4, 128) && picture[2] == Plane(512, 4, 128));
  EXPECT_TRUE(crop(picture[0], {0, 0, 65, 8}) == Plane(65, 8, 16));
  EXPECT_TRUE(crop(picture[0], {940, 0, 84, 8}) == Plane(84, 8, 235));
}

TEST_P(TableShading, DitherLeavesBlackWhiteAndNeutralExact) {
  expect_exact_greys(with("dither=true source-peak=1000"));
}

TEST(CpuTableShading, EveryInstructionSetKeepsThemExact) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    expect_exact_greys("backend=cpu dither=true source-peak=1000");
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace test::table_shading_test

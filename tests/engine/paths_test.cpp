// Each quick path is taken where it should be, and gives the picture of the general code.
#include <sstream>

#include "core/lut/color_table.h"
#include "tests/engine/half_kernels.h"
#include "tests/support/backends.h"

namespace test::paths_test {
namespace {

TEST_BOTH_ENGINES(Paths);

// Wide enough for the quick kernels' local contrast.
const Video kP010{"P010_10LE", 512, 16, kPq, "mpeg2"};
const Video kNv12 = kP010.as("NV12");

struct Case {
  Video input;
  Video output;
  std::string properties;
  std::string shortcut;
  std::string kernels;
};

Video as_dolby(Video video) {
  video.is_dolby = true;
  return video;
}

std::vector<Case> cases() {
  const std::string video = "measure/known-input adapt/known-scene ";
  const std::string counts = "count-samples/known-input find-range ";
  const std::string bayer = counts + "count-chroma/known-input find-gains " + video;
  const Video hlg = kP010.as("P010_10LE", kHlg);
  const Video rgba = kP010.as("RGBA", "sRGB");
  const Video floats = kP010.as("RGBP_F16LE", "sRGB");
  const Video thermal = kP010.as("GRAY16_LE", "");
  Video ragged = kP010;
  ragged.width = 516;
  const Video small = kNv12.sized(128, 8);
  const Video tall = kP010.sized(512, 64);
  const Video thumbnail = kNv12.sized(94, 14);
  std::vector<Case> all{
      {kP010, kNv12, "", "", video + "remap/halves-420"},
      {kP010.as("v210", kHlg), kP010.as("UYVY"), "", "", "measure adapt/known-scene remap/halves-yuv"},
      {kP010, kNv12, "temperature=0.2", "", video + "remap/pq-420"},
      {ragged, ragged.as("NV12"), "", "", video + "remap/halves-420 remap"},
      {kP010, kNv12, "log", "", video + "remap/halves-420-log"},
      {kP010.as("I422_10LE", kPq), kNv12, "log", "", video + "remap/halves-yuv-log"},
      {kP010, kP010.as("P010_10LE"), "log", "", video + "remap/log-420"},
      {kP010, rgba, "log", "", video + "remap/hdr-yuv"},
      {kP010, kP010.as("P010_10LE"), "", "", video + "remap/pq-420-any"},
      {hlg, kNv12, "", "", video + "remap/halves-420"},
      {hlg, kNv12, "temperature=0.2", "", video + "remap/hlg-420"},
      {kP010, kNv12, "method=adaptive sharpen=0.5", "", video + "remap/pq-local-420 filter/narrow-sharpen"},
      {kP010, kNv12, "lut", "cube-only", video + "remap/pq-cube-420"},
      {kP010, kNv12, "method=equalize", "", "equalize/420 equalize/420 scan-bins remap/pq-equalize-420"},
      {kNv12, kNv12, "method=equalize", "", "equalize/420 equalize/420 scan-bins remap/color"},
      {kP010, hlg, "", "", "measure/known-input adapt remap/pq-to-hdr-420"},
      {kP010, rgba, "", "", video + "remap/hdr-yuv"},
      {kP010.as("RGBA_F16LE", kLinearRgb), rgba, "", "", "measure adapt/known-scene remap/linear-rgb"},
      {kP010, floats, "", "", video + "remap/hdr-yuv-floats"},
      {kNv12, floats, "exposure=0.5", "gain-on-light", video + "remap/color-floats"},
      {kNv12, kNv12, "", "gain-on-codes", video + "remap/sdr-420"},
      {kP010.as("YUY2"), kNv12, "", "gain-on-codes", video + "remap/sdr-yuv"},
      {rgba, rgba, "sharpen=0.5", "gain-on-light", video + "remap/sdr-rgb filter/narrow-sharpen"},
      {kNv12, kP010.as("I420"), "method=none", "unchanged", "copy"},
      {thermal, rgba, "sensor=thermal palette=iron", "grey-palette", counts + video + "remap/thermal"},
      {kP010.as("GRAY8"), kNv12, "", "grey", "measure adapt/known-scene remap/grey"},
      {kP010.as("rggb12le", ""), kNv12, "", "", bayer + "remap/bayer-420"},
      {kP010.as("rggb12le", ""), rgba, "", "", bayer + "remap/bayer"},
      {kP010, kNv12.sized(16, 512), "video-direction=90r", "",
       video + "remap/halves-420 code-weights resample/tensor place"},
      {ragged, small, "crop=<3,1,510,15>", "", video + "patch-weights reduce/halves-420 encode-shares place"},
      {kP010, kNv12.sized(1024, 32), "add-borders=false", "", video + "remap/hdr-yuv code-weights resample/tensor"},
      {kP010, kP010.sized(1024, 32), "add-borders=false", "", "measure/known-input adapt remap/color resample"},
      {kP010, kNv12.sized(1024, 8), "add-borders=false", "", video + "scale/halves-420"},
      {kP010, small, "add-borders=false temperature=0.2", "", video + "scale/hdr-420"},
      {kP010, small.as("RGBP", "sRGB"), "add-borders=false", "", video + "scale/hdr-420 encode-light"},
      {kNv12, small, "add-borders=false", "gain-on-codes", video + "code-weights resample/tensor remap/color"},
      {kNv12, small, "add-borders=false method=none", "unchanged", "code-weights resample/tensor"},
      {kNv12, floats.as(floats.format, kVideoRgb).sized(128, 8), "add-borders=false method=none", "unchanged",
       "code-weights resample/tensor remap/convert-yuv-floats"},
      {kNv12, kP010.as("RGB", kVideoRgb), "method=none", "unchanged", "remap/convert-yuv"},
      {kP010.as("rggb12le", ""), small, "add-borders=false", "", bayer + "scale/bayer"},
      {kP010.as("RGBA_F16LE", kLinearRgb), small, "add-borders=false", "", "measure adapt/known-scene scale/color"},
      {tall, thumbnail, "add-borders=false", "", video + "patch-weights reduce/halves-420 encode-shares"},
      {tall, thumbnail.as("RGBP", "sRGB"), "add-borders=false crop=<3,5,501,57>", "",
       video + "patch-weights reduce/hdr-420 encode-shares"},
      {tall.as("rggb12le", ""), thumbnail, "add-borders=false", "", bayer + "patch-weights reduce/bayer encode-shares"},
      {tall.as("RGBA_F16LE", kLinearRgb), thumbnail.sized(7, 3), "add-borders=false", "",
       "measure adapt/known-scene patch-weights reduce/color encode-shares"},
  };
  if (tonemap::kHasDolby) {
    all.push_back({as_dolby(tall), thumbnail, "add-borders=false", "",
                   "measure adapt/known-scene patch-weights reduce/dolby-420 encode-shares"});
    all.push_back({as_dolby(kP010), small, "add-borders=false", "", "measure adapt/known-scene scale/dolby-420"});
    all.push_back({as_dolby(kP010), kNv12, "", "", "measure adapt/known-scene remap/dolby-5-420"});
    all.push_back({as_dolby(hlg), kNv12, "", "one-piece-mmr", "measure adapt/known-scene remap/dolby-8-420"});
  }
  return all;
}

std::string joined(const tonemap::FramePath& path) {
  std::string text;
  for (const std::string_view stage : path.stages()) text += (text.empty() ? "" : " ") + std::string(stage);
  return text;
}

bool needs_half_kernels(const std::string& kernels) {
  return std::ranges::any_of(std::array{"/halves", "/tensor", "scale/", "reduce/"},
                             [&](const char* part) { return kernels.find(part) != std::string::npos; });
}

Picture scene_for(const Video& input) {
  const Image nits = landscape(input.width, input.height);
  if (input.is_bayer()) return recorded(dimmed(nits, 1.0 / 500), input);
  return input.format == "GRAY16_LE" ? thermal_scene(input.width, input.height, 7000, 9000) : input.encode(nits);
}

std::pair<Picture, tonemap::FramePath> run(const Case& wanted, const std::string& backend, bool uses_quick_paths) {
  const bool has_lut = wanted.properties == "lut";
  Video input = wanted.input;
  input.is_log = wanted.properties == "log";
  Direct engine(backend + (has_lut || input.is_log ? "" : wanted.properties), input, wanted.output,
                [&](tonemap::StreamConfig& config) { config.uses_quick_paths = uses_quick_paths; });
  std::istringstream cube("LUT_3D_SIZE 2\n0 0 .1\n.9 0 0\n0 1 0\n1 .8 0\n0 .2 1\n1 0 1\n0 1 1\n1 1 .9\n");
  if (has_lut) engine.settings().lut = std::make_shared<tonemap::ColorTable>(tonemap::parse_cube(cube, "cube"));
  const tonemap::DolbyMetadata metadata = plain_dolby(wanted.input);
  engine.set(metadata);
  Picture picture = engine.process(scene_for(wanted.input));
  return {std::move(picture), engine.engine().latest_path()};
}

TEST_P(Paths, EachQuickPathIsTakenAndMatchesTheGeneralOne) {
  for (const Case& wanted : cases()) {
    SCOPED_TRACE(wanted.input.format + " to " + wanted.output.format + " " + wanted.properties);
    const auto [quick, quick_path] = run(wanted, with(), true);
    const auto [general, general_path] = run(wanted, with(), false);
    EXPECT_EQ(quick_path.shader_shortcut, wanted.shortcut);
    if (needs_half_kernels(wanted.kernels) && lacks_half_kernels(GetParam())) {
      EXPECT_FALSE(needs_half_kernels(joined(quick_path)));
    } else if (GetParam() == "cuda" || wanted.kernels == "copy") {
      EXPECT_EQ(joined(quick_path), wanted.kernels);
    }
    if (GetParam() == "cpu") {
      EXPECT_EQ(joined(quick_path).find("remap/tables-420") != std::string::npos,
                wanted.kernels.find("remap/halves-420") != std::string::npos);
    }
    EXPECT_EQ(joined(general_path).find_first_of('/'), std::string::npos);
    EXPECT_EQ(joined(general_path).find("copy"), std::string::npos);
    EXPECT_EQ(general_path.shader_shortcut, wanted.shortcut == "unchanged" ? "unchanged" : "");
    EXPECT_TRUE(matches(quick, {general}, wanted.output));
  }
}

using CudaPaths = OnGpu;

TEST_F(CudaPaths, TheGeneralKernelSaysWhyItRan) {
  const auto reason = [](const Video& input, const std::string& properties) {
    return run({input, input.as("NV12"), properties, "", ""}, "backend=cuda ", true).second.why_general;
  };
  EXPECT_EQ(reason(kP010, ""), "");
  EXPECT_EQ(reason({"P010_10LE", 512, 15, kPq}, ""), "the height is odd");
  EXPECT_EQ(reason({"P010_10LE", 6, 16, kPq}, ""), "the frame is narrower than 8 pixels");
  EXPECT_EQ(reason({"YUY2", 320, 16}, ""), "local contrast needs a side of more than 480 pixels");
  EXPECT_EQ(reason(kP010, "view=split"), "no quick kernel has this combination of settings");
}

}  // namespace
}  // namespace test::paths_test

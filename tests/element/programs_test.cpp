// The examples and the manual's pipelines, on the built plugin, with stand-ins for cameras, screens and NVIDIA's
// codecs.
#include <filesystem>
#include <set>
#include <sstream>

#include "tests/support/backends.h"
#include "tests/support/camera/mock_camera.h"

namespace test::programs_test {
namespace {

std::string replaced(const std::string& text, const char* from, const char* to) {
  GString* result = g_string_new(text.c_str());
  g_string_replace(result, from, to, 0);
  return tonemap::gst::Text(g_string_free(result, FALSE)).get();
}

const std::string kAwkwardName = "it's a ! \"clip\" $HOME.mp4";

// A camera with padded rows, of the kind that a pipeline asks for.
MockCamera camera_for(const std::string& pipeline) {
  const auto names = [&](const char* part) { return pipeline.find(part) != std::string::npos; };
  Video video{"YUY2", 160, 122};
  if (names("video/x-bayer")) video = video.as("grbg", "");
  if (names("GRAY16_LE")) video = video.as("GRAY16_LE", "");
  return {video, camera_scene(video), {.padding_bytes = 32, .is_jpeg = names("image/jpeg")}};
}

class Example : public testing::Test {
 protected:
  void SetUp() override {
    if (!has_program("ffmpeg")) GTEST_SKIP() << "No FFmpeg";
    scratch_.write(kAwkwardName, read_file(source_path("tests/data/ball-pq.mp4")));
    // As a phone held upright records it.
    ASSERT_TRUE(runs({"ffmpeg", "-i", source_path("tests/data/ball-pq.mp4"), "-f", "lavfi", "-i", "sine=duration=1",
                      "-c:v", "copy", "level.mp4"}));
    // FFmpeg 6 has a new option for this, and 7 drops the old one.
    ASSERT_TRUE(runs({"sh", "-c",
                      "ffmpeg -display_rotation 90 -i level.mp4 -c copy hdr.mp4 || ffmpeg -y -i level.mp4 -c copy "
                      "-metadata:s:v rotate=90 hdr.mp4"}));
    scratch_.write("upload.mp4", read_file(scratch_.path("hdr.mp4")));
    scratch_.write("log.mp4", read_file(scratch_.path("hdr.mp4")));
    scratch_.write("frames.raw", std::string(std::size_t{3} * 2 * 320 * 240, '\x04'));
    scratch_.write("grade.cube", "LUT_1D_SIZE 2\n0 0 0.1\n1 0.9 0.9\n");
    ASSERT_TRUE(runs({"ffmpeg", "-f", "lavfi", "-i", "testsrc=size=101x75", "-frames:v", "1", "photo.exr"}));
    scratch_.write("frame0000.exr", read_file(scratch_.path("photo.exr")));
  }

  // `command` may start with NAME=VALUE words.
  testing::AssertionResult runs(std::vector<std::string> command, const std::string& output_pattern = "") const {
    command.insert(command.begin(), {"timeout", "120", "env", "G_DEBUG=fatal-criticals"});
    const Outcome outcome = run_program(command, scratch_.path());
    if (outcome.status == 0 &&
        g_regex_match_simple(output_pattern.c_str(), outcome.output.c_str(), G_REGEX_DOTALL, {})) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << testing::PrintToString(command) << " ended with " << outcome.status << ":\n"
                                       << outcome.output;
  }

  testing::AssertionResult holds_video(const std::string& file, const std::string& description) const {
    const std::string entries =
        "stream=codec_name,width,height,pix_fmt,color_space,color_transfer,color_primaries,nb_read_frames:"
        "stream_side_data=rotation";
    return runs({"ffprobe", "-v", "error", "-count_frames", "-show_entries", entries, "-of", "csv=p=0", file},
                description);
  }

 private:
  Scratch scratch_;
};

const std::string kDeliverable = ",yuv420p,bt709,bt709,bt709,";
const std::string kUprightWithSound = "^(?=.*h264,182,320" + kDeliverable + "24\n)(?=.*aac,)";
const std::vector<std::array<std::string, 2>> kResultsOfTheManual{
    {"sdr.mp4", "^h264,182,320" + kDeliverable + "24\n$"},
    {"raw.mp4", "320,240" + kDeliverable + "3\n"},
    {"720p.mp4", "^h264,410,720" + kDeliverable + "24\n$"},
    {"360p.mp4", "^h264,204,360" + kDeliverable + "24\n$"},
    {"thumbnail.jpg", "^mjpeg,160,282,yuvj420p,"},
    {"hlg.mp4", "^hevc,182,320,yuv420p10le,bt2020nc,arib-std-b67,bt2020,24\n$"},
    {"600-nits.mp4", "^hevc,182,320,yuv420p10le,bt2020nc,smpte2084,bt2020,24\n$"}};
const std::string kCountingSink = "SINK=identity eos-after=4 ! checksumsink";
const std::string kThreeFrames = "(0:00:0[0-9.]+ [0-9a-f]{40}\n.*){3}";

TEST_F(Example, FloatFrames) {
  EXPECT_TRUE(runs({build_path("examples/float-frames")}, "light 4 is code 2[01].\nlight 16 is code 2[2-4]"));
}

TEST_F(Example, AutoExposureSettlesAfterEachChangeOfLight) {
  EXPECT_TRUE(runs({build_path("examples/auto-exposure")},
                   "frame 29: [^\n]*median 0.1[67].*frame 59: [^\n]*median 0.1[67][^\n]*clipped 0.00"));
}

TEST_F(Example, Player) {
  EXPECT_TRUE(runs(
      {build_path("examples/player"), kAwkwardName, "capsfilter caps=video/x-raw,colorimetry=bt709 ! checksumsink"},
      kThreeFrames));
  EXPECT_TRUE(runs({build_path("examples/player"), "hdr.mp4",
                    "capsfilter caps=video/x-raw,width=182,height=320,pixel-aspect-ratio=1/1 ! checksumsink"},
                   kThreeFrames));
}

TEST_F(Example, StatisticsFromPython) {
  EXPECT_TRUE(runs({source_path("examples/frame_stats.py"), kAwkwardName}, "(mean .* nits  1024 bins.*\n.*){3}"));
}

TEST_F(Example, CameraPipelines) {
  for (const std::string script : {"webcam", "webcam-mjpeg", "thermal", "bayer"}) {
    const std::string path = source_path("examples/pipelines/" + script + ".sh");
    EXPECT_TRUE(runs(camera_for(read_file(path)).preloaded({kCountingSink, path}), kThreeFrames));
  }
}

TEST_F(Example, Rtsp) {
  EXPECT_TRUE(runs(
      {kCountingSink, source_path("tests/support/camera/rtsp_camera.py"), source_path("examples/pipelines/rtsp.sh")},
      kThreeFrames));
}

TEST_F(Example, AnRtspAddressStaysText) {
  const std::string with_query = R"(exec "$0" "$1"'?key=a\ ! "b\')";
  EXPECT_TRUE(runs({kCountingSink, source_path("tests/support/camera/rtsp_camera.py"), "sh", "-c", with_query,
                    source_path("examples/pipelines/rtsp.sh")},
                   "key=a%5C%20%21%20%22b%5C.*" + kThreeFrames));
}

TEST_F(Example, Transcode) {
  ASSERT_TRUE(runs({"ffmpeg", "-i", "level.mp4", "-an", "-pix_fmt", "yuv422p10le", "-c:v", "libx265", "422.mp4"}));
  ASSERT_TRUE(runs({"ffmpeg", "-i", "level.mp4", "-an", "-color_trc", "bt2020-10", "-c:v", "libx265", "sdr2020.mp4"}));
  const std::string level = "^h264,320,182" + kDeliverable + "24\n$";
  for (const auto& [file, video] : std::vector<std::array<std::string, 2>>{
           {kAwkwardName, level}, {"422.mp4", level}, {"sdr2020.mp4", level}, {"hdr.mp4", kUprightWithSound}}) {
    EXPECT_TRUE(runs(
        {"DECODER=avdec_h265", "ENCODER=x264enc", source_path("examples/pipelines/transcode.sh"), file, "sdr.mp4"}));
    EXPECT_TRUE(holds_video("sdr.mp4", video));
  }
}

TEST_F(Example, TranscodeTakesH264AndRefusesOtherCodecsByName) {
  ASSERT_TRUE(runs({"ffmpeg", "-i", "level.mp4", "-an", "-pix_fmt", "yuv420p", "-c:v", "libx264", "avc.mp4"}));
  ASSERT_TRUE(runs({"ffmpeg", "-i", "level.mp4", "-an", "-c:v", "mpeg4", "old.mp4"}));
  const std::string transcode = "DECODER=avdec_h264 ENCODER=x264enc " + source_path("examples/pipelines/transcode.sh");
  EXPECT_TRUE(runs({"sh", "-c", transcode + " avc.mp4 sdr.mp4"}));
  EXPECT_TRUE(holds_video("sdr.mp4", "^h264,320,182" + kDeliverable + "24\n$"));
  EXPECT_TRUE(runs({"sh", "-c", "! " + transcode + " old.mp4 sdr.mp4"}, "neither HEVC nor H.264"));
}

TEST_F(Example, TheDemoLiftsADimSdrPhoto) {
  ASSERT_TRUE(runs({"ffmpeg", "-f", "lavfi", "-i", "color=0x282828:size=320x240,drawbox=0:0:320:60:white:fill",
                    "-frames:v", "1", "dim.png"}));
  ASSERT_TRUE(runs({"BUILD_DIR=" + build_path(""), "OUTPUT_DIR=out", source_path("examples/demo.sh"), "dim.png"}));
  const auto code_is = [&](const std::string& x, const std::string& pattern) {
    return runs(
        {"sh", "-c",
         "ffmpeg -v error -i out/before-after.png -vf format=gray,crop=1:1:" + x + ":200 -f rawvideo - | od -An -tu1"},
        pattern);
  };
  EXPECT_TRUE(code_is("80", "^ *(39|40|41)\n"));
  EXPECT_TRUE(code_is("240", "^ *[5-9].\n"));
}

TEST_F(Example, AFailedTranscodeKeepsTheOldOutput) {
  const std::string transcode = "DECODER=avdec_h265 ENCODER=x264enc " + source_path("examples/pipelines/transcode.sh");
  EXPECT_TRUE(
      runs({"sh", "-c", "echo old >sdr.mp4; ! " + transcode + " grade.cube sdr.mp4 2>&1 && cat sdr.mp4*"}, "\nold\n$"));
}

TEST_F(Example, AnOddSizeBecomesOneThatH264Takes) {
  ASSERT_TRUE(runs({"ffmpeg", "-i", "level.mp4", "-an", "-vf", "scale=321:241,setsar=1", "-pix_fmt", "yuv444p10le",
                    "-c:v", "libx265", "odd.mp4"}));
  EXPECT_TRUE(runs(
      {"DECODER=avdec_h265", "ENCODER=x264enc", source_path("examples/pipelines/transcode.sh"), "odd.mp4", "sdr.mp4"}));
  EXPECT_TRUE(holds_video("sdr.mp4", "^h264,32[02],24[02]" + kDeliverable + "24\n$"));
}

TEST_F(Example, TheDemoSaysWhyItFailsAndPassesOnWarnings) {
  const std::string demo = "BUILD_DIR=" + build_path("") + " OUTPUT_DIR=out " + source_path("examples/demo.sh");
  EXPECT_TRUE(runs({"sh", "-c", "! " + demo + " grade.cube && ! ls out/*"}, "ERROR: .*No video could be made"));
  ASSERT_TRUE(runs({"ffmpeg", "-f", "lavfi", "-i", "testsrc=duration=0.2", "-pix_fmt", "yuv420p10le", "-c:v", "libx265",
                    "-color_range", "pc", "untagged.mp4"}));
  EXPECT_TRUE(runs({"sh", "-c", demo + " untagged.mp4"}, "WARNING: .*input-colorimetry"));
}

TEST_F(Example, OpenCv) {
  EXPECT_TRUE(runs({source_path("examples/opencv_capture.py"), kAwkwardName}, "24 frames of 320x182"));
  EXPECT_TRUE(runs({source_path("examples/opencv_capture.py"), "hdr.mp4"}, "24 frames of 182x320"));
}

TEST_F(Example, Demo) {
  ASSERT_TRUE(runs({"ffmpeg", "-i", "level.mp4", "-c:v", "libaom-av1", "-cpu-used", "8", "av1.mp4"}));
  for (const auto& [file, video] :
       std::vector<std::array<std::string, 2>>{{kAwkwardName, "320,182" + kDeliverable + "24"},
                                               {"hdr.mp4", kUprightWithSound},
                                               {"av1.mp4", "320,182" + kDeliverable},
                                               {"photo.exr", kDeliverable + "30"},
                                               {"", "960,540" + kDeliverable + "120"}}) {
    if (file.ends_with(".exr") && !TONEMAP_HAS_OPENEXR) continue;
    std::vector<std::string> command{"BUILD_DIR=" + build_path(""), "OUTPUT_DIR=out", source_path("examples/demo.sh"),
                                     file};
    if (file.empty()) command.pop_back();
    EXPECT_TRUE(runs(command, "Done: "));
    EXPECT_TRUE(holds_video("out/tonemapped.mp4", video));
    EXPECT_TRUE(holds_video("out/before-after.png", ",1\n"));
  }
}

TEST_F(Example, TheViewerKeepsRunning) {
  if (!std::filesystem::exists(build_path("examples/tonemap-viewer"))) GTEST_SKIP() << "Built without GTK";
  EXPECT_TRUE(runs({"NO_AT_BRIDGE=1", "xvfb-run", "-a", "sh", "-c", "timeout 3 \"$0\" hdr.mp4; echo status $?",
                    build_path("examples/tonemap-viewer")},
                   "status 124"));
}

TEST_F(Example, EveryPipelineOfTheManualThatNeedsNoGpu) {
  std::string manual = read_file(source_path("README.md"));
  for (const auto& page : std::filesystem::directory_iterator(source_path("docs"))) {
    if (page.path().extension() == ".md") manual += read_file(page.path());
  }
  for (const auto& [real, stand_in] :
       {std::pair{"\\\n", ""}, {"autovideosink", "fakesink"}, {"v4l2src", "v4l2src num-buffers=3"}}) {
    manual = replaced(manual, real, stand_in);
  }
  int count = 0;
  std::set<std::string> checked;
  std::istringstream lines(manual);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("gst-launch-1.0 ") || g_regex_match_simple("! (nv|cudaupload)", line.c_str(), {}, {})) {
      continue;
    }
    if (line.find("exrfloatdec") != std::string::npos && !TONEMAP_HAS_OPENEXR) continue;
    if (line.find("gldownload") != std::string::npos) line = "xvfb-run -a " + line;
    const std::vector<std::string> command{"sh", "-c", line};
    EXPECT_TRUE(runs(line.find("v4l2src") == std::string::npos ? command : camera_for(line).preloaded(command)));
    for (const auto& [file, video] : kResultsOfTheManual) {
      if (line.find("filesink location=" + file) == std::string::npos) continue;
      EXPECT_TRUE(holds_video(file, video)) << line;
      checked.insert(file);
    }
    ++count;
  }
  EXPECT_GE(count, 8);
  EXPECT_EQ(checked.size(), kResultsOfTheManual.size());
}

using GpuExample = OnGpu;

TEST_F(GpuExample, SharedContext) {
  const Outcome outcome = run_program({build_path("examples/shared-context")});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(says_once({outcome.output}, "starts with luma 235"));
}

}  // namespace
}  // namespace test::programs_test

// The real v4l2src, over a mock device.
#include "tests/support/backends.h"
#include "tests/support/camera/mock_camera.h"

namespace test::v4l2_test {
namespace {

constexpr int kFrames = 5;

class V4l2 : public OnElement {
 protected:
  struct Recording {
    Outcome outcome;
    std::vector<std::string> frames;  // RGBx
  };

  // `prefix` holds words for `env`.
  static Recording record(const Video& video, const std::string& source, const std::vector<std::string>& prefix = {}) {
    const Scratch scratch;
    std::vector<std::string> command{"timeout", "60", "env", "G_DEBUG=fatal-criticals"};
    command.insert(command.end(), prefix.begin(), prefix.end());
    command.insert(command.end(),
                   {"sh", "-c",
                    "gst-launch-1.0 " + source + " ! cudatonemap " + with() +
                        " ! video/x-raw,format=RGBx,colorimetry=sRGB ! filesink buffer-mode=unbuffered location=out"});
    Recording recording{run_program(command, scratch.path()), {}};
    const std::string bytes = read_file(scratch.path("out"));
    const std::size_t frame_bytes = std::size_t{4} * video.width * video.height;
    for (std::size_t start = 0; start < bytes.size(); start += frame_bytes) {
      recording.frames.push_back(bytes.substr(start, frame_bytes));
    }
    return recording;
  }

  static Recording record(const Video& video, const CameraDriver& driver) {
    const MockCamera camera(video, camera_scene(video), driver);
    return record(video, "v4l2src num-buffers=" + std::to_string(kFrames) + (driver.is_jpeg ? " ! jpegdec" : ""),
                  camera.preloaded({}));
  }

  // Every frame has to be the picture of the same scene from a source that pads nothing and loses nothing.
  static void expect_scene(const Recording& recording, const Video& video) {
    const Video rgb = video.as("RGBx", "sRGB");
    const Picture wanted = render(camera_scene(video), video, rgb);
    for (const std::string& frame : recording.frames) {
      EXPECT_LE(largest_difference(unpack({frame.begin(), frame.end()}, rgb, Layout(rgb)), wanted), 1) << video.format;
    }
  }
};

INSTANTIATE_BOTH_BACKENDS(V4l2);

const Video kWebcam{"YUY2", 208, 120, "2:4:7:1"};  // as v4l2src reads the driver's tags
const Video kThermal = kWebcam.as("GRAY16_LE", "");
const Video kRaw = kWebcam.as("grbg", "");

TEST_P(V4l2, EachFormatGivesItsPictureWithPaddedRowsAndLostFrames) {
  for (const Video& video : {kRaw, kWebcam, kThermal}) {
    for (const CameraDriver& driver : {CameraDriver{}, {.padding_bytes = 16, .fault = CameraFault::kLostFrames}}) {
      const Recording recording = record(video, driver);
      EXPECT_EQ(recording.outcome.status, 0) << recording.outcome.output;
      // v4l2src drops a lost frame of the other formats itself.
      const bool is_dropped_here = video.is_bayer() && driver.fault == CameraFault::kLostFrames;
      EXPECT_EQ(recording.frames.size(), kFrames - (is_dropped_here ? 1 : 0)) << video.format;
      EXPECT_EQ(says_once({recording.outcome.output}, "such frames are dropped"), is_dropped_here);
      expect_scene(recording, video);
    }
  }
}

// v4l2src knows how long a frame of the other formats is, and drops a short one itself.
TEST_P(V4l2, AShortFrameIsNeverShown) {
  for (const Video& video : {kRaw, kWebcam, kThermal}) {
    for (const int padding_bytes : {0, 16}) {
      const Recording recording = record(video, {.padding_bytes = padding_bytes, .fault = CameraFault::kShortFrame});
      EXPECT_GE(recording.frames.size(), 2U) << recording.outcome.output;
      EXPECT_TRUE(recording.frames.size() == kFrames || says_once({recording.outcome.output}, "too short"));
      expect_scene(recording, video);
    }
  }
}

TEST_P(V4l2, MjpegGivesThePictureOfItsFileThroughShortAndLostFrames) {
  const MockCamera camera(kWebcam, camera_scene(kWebcam), {.is_jpeg = true});
  const Recording still = record(kWebcam, "filesrc location=" + camera.jpeg_path() + " ! jpegdec ! identity sync=true");
  ASSERT_EQ(still.frames.size(), 1U) << still.outcome.output;
  for (const CameraFault fault : {CameraFault::kNone, CameraFault::kShortFrame, CameraFault::kLostFrames}) {
    const Recording recording = record(kWebcam, {.is_jpeg = true, .fault = fault});
    EXPECT_EQ(recording.outcome.status, 0) << recording.outcome.output;
    ASSERT_GE(recording.frames.size(), kFrames - 1);
    EXPECT_TRUE(recording.frames.front() == still.frames[0]);
  }
}

TEST_P(V4l2, ASizeAskedForDownstreamIsServedByTheCameraIfItCanAndElseScaled) {
  const Video video{"YUY2", 160, 120};
  const MockCamera camera(video, camera_scene(video), {});
  for (const std::string size : {"width=160,height=120", "width=80,height=60"}) {
    std::vector<std::string> command = camera.preloaded(
        {"sh", "-c",
         "gst-launch-1.0 -v v4l2src num-buffers=2 ! cudatonemap " + with() + " ! video/x-raw," + size + " ! fakesink"});
    command.insert(command.begin(), {"timeout", "60", "env"});
    const Outcome outcome = run_program(command);
    EXPECT_EQ(outcome.status, 0) << outcome.output;
    EXPECT_TRUE(g_regex_match_simple("cudatonemap0.GstPad:sink: [^\n]*width=.int.160", outcome.output.c_str(), {}, {}))
        << outcome.output;
  }
}

}  // namespace
}  // namespace test::v4l2_test

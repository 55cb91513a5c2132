// Buffers as camera sources and files really send them.
//
// v4l2src, libcamerasrc and pylonsrc give Bayer a video meta with no planes. libcamerasrc's buffers may be rounded up
// to pages, and its older versions have no meta for any format. aravissrc has no meta, pads rows to four bytes, and
// leaves a camera's chunk data after the last row.
#include <random>

#include "core/base/portable.h"
#include "tests/support/backends.h"
#include "tests/support/camera/mock_camera.h"
#include "tests/support/element/pipeline.h"

namespace test::camera_buffers_test {
namespace {

TEST_BOTH_BACKENDS(CameraBuffers);

const Video kRaw{"grbg", 200, 120, ""};
const Video kRgb = kRaw.as("RGB", "sRGB");

Buffer buffer_of(const Bytes& bytes) { return Buffer(gst_buffer_new_memdup(bytes.data(), bytes.size())); }

Buffer with_planeless_meta(Buffer buffer, const Video& video) {
  std::array<gsize, GST_VIDEO_MAX_PLANES> offsets{};
  std::array<gint, GST_VIDEO_MAX_PLANES> strides{};
  gst_buffer_add_video_meta_full(buffer.get(), GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_FORMAT_ENCODED, video.width,
                                 video.height, 0, offsets.data(), strides.data());
  return buffer;
}

Bytes frame_bytes(const Picture& codes, const Video& video, int pitch_bytes, std::size_t trailing_bytes = 0) {
  Bytes bytes = pack(codes, video, Layout::pitched(video, pitch_bytes));
  bytes.resize(bytes.size() + trailing_bytes);
  return bytes;
}

void start_byte_segment(Rig& rig) {
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_BYTES);
  gst_harness_push_event(rig.harness(), gst_event_new_segment(&segment));
}

TEST_P(CameraBuffers, BayerIsReadWithAnyPaddingAndAnyBytesAfterIt) {
  std::mt19937 random(1);
  for (int round = 0; round < 60; ++round) {
    const Video raw{std::array{"grbg", "rggb12le", "bggr16be"}[round % 3], 66 + (2 * static_cast<int>(random() % 90)),
                    40 + static_cast<int>(random() % 60), ""};
    const Picture codes = with_sensor_noise(camera_scene(raw), raw, 8, 1, 1, round);
    const int pitch = 4 << (random() % 6);
    const auto size = static_cast<int>(frame_bytes(codes, raw, pitch).size());
    // Nothing; the rest of a page; more rows; chunk data; as much as padding would take.
    const int trailing = std::array{0, tonemap::round_up(size, 4096) - size, size / raw.height * 8,
                                    static_cast<int>(random() % 2000), 16 * raw.height}[round % 5];
    Buffer input = buffer_of(frame_bytes(codes, raw, pitch, trailing));
    if (round % 2 == 0) input = with_planeless_meta(std::move(input), raw);
    const Video rgb = raw.as("RGB", "sRGB");
    const Buffer output = Rig(with(), raw, rgb).push(std::move(input));
    ASSERT_TRUE(output) << raw.caps() << " " << pitch << " " << trailing;
    EXPECT_TRUE(to_picture(output.get(), rgb) == render(codes, raw, rgb))
        << raw.caps() << " " << pitch << " " << trailing;
  }
}

TEST_P(CameraBuffers, OtherFormatsAreReadWithPaddingThatNoMetaStates) {
  for (const Video& video : {kRaw.as("GRAY16_LE", ""), kRaw.as("YUY2"), kRaw.as("NV12"), kRaw.as("RGB", "sRGB")}) {
    const Picture codes = camera_scene(video);
    const Picture wanted = render(codes, video, kRgb);
    for (const Bytes& bytes : {frame_bytes(codes, video, 64), frame_bytes(codes, video, 4, 24 * video.height)}) {
      EXPECT_TRUE(to_picture(Rig(with(), video, kRgb).push(buffer_of(bytes)).get(), kRgb) == wanted) << video.format;
    }
  }
}

TEST_P(CameraBuffers, AStrideThatABlankStartHidIsFoundWithTheFirstPicture) {
  Rig rig(with("adaptation-time=0"), kRaw, kRgb);
  const Bytes lit = frame_bytes(camera_scene(kRaw), kRaw, 64, 1000);
  ASSERT_TRUE(rig.push(buffer_of(Bytes(lit.size(), 0))));
  EXPECT_TRUE(to_picture(rig.push(buffer_of(lit)).get(), kRgb) == render(camera_scene(kRaw), kRaw, kRgb));
}

TEST_P(CameraBuffers, WhatCannotBeReadIsAnErrorThatNamesTheCause) {
  Rig rig(with(), kRaw, kRgb);
  Bytes padded = frame_bytes(camera_scene(kRaw), kRaw, 64);
  ASSERT_TRUE(rig.push(with_planeless_meta(buffer_of(padded), kRaw)));
  padded.resize(std::size_t{200} * 120);  // as long as a frame with no padding
  EXPECT_FALSE(rig.push(with_planeless_meta(buffer_of(padded), kRaw)));
  EXPECT_TRUE(says_once(rig.log().errors(), "too short"));

  const Video deep{"grbg12le", 320, 60, ""};
  Rig mislabelled(with(), deep.as("grbg", ""), deep.as("RGB", "sRGB"));
  EXPECT_FALSE(mislabelled.push(to_buffer(camera_scene(deep), deep)));
  EXPECT_TRUE(says_once(mislabelled.log().errors(), "bit depth"));
}

// Without a clock, libcamerasrc and pylonsrc stamp every frame 0. aravissrc passes on the camera's own clock.
TEST_P(CameraBuffers, StuckTimestampsAdaptAtTheFrameRateAndComeThrough) {
  const auto play = [](GstClockTime start, GstClockTime step) {
    const Rig rig(with(), kRaw, kRgb);
    Buffer output;
    for (guint frame = 0; frame < 6; ++frame) {
      const Image scene = dimmed(landscape(200, 120), frame == 0 ? 0.002 : 0.0018);
      Buffer input = to_buffer(recorded(scene, kRaw), kRaw);
      GST_BUFFER_PTS(input.get()) = start + (frame * step);
      output.reset(gst_harness_push_and_pull(rig.harness(), input.release()));
      EXPECT_EQ(GST_BUFFER_PTS(output.get()), start + (frame * step));
    }
    return to_picture(output.get(), kRgb);
  };
  EXPECT_LE(largest_difference(play(0, 0), play(1000000 * GST_SECOND, GST_SECOND / 30)), 1);
}

TEST_P(CameraBuffers, AShortBufferAmongWholeFramesOfAByteSegmentIsAnError) {
  for (const int pitch : {4, 16}) {
    for (const int whole_before : {0, 2}) {
      if (pitch > 4 && whole_before == 0) continue;  // nothing tells that from the pieces of a stream
      Rig rig(with(), kRaw, kRgb);
      start_byte_segment(rig);
      const Bytes whole = frame_bytes(camera_scene(kRaw), kRaw, pitch);
      for (int frame = 0; frame < whole_before; ++frame) ASSERT_TRUE(rig.push(buffer_of(whole)));
      EXPECT_FALSE(rig.push(buffer_of(Bytes(1000, 0))));
      if (rig.log().errors().empty()) {
        EXPECT_FALSE(rig.push(buffer_of(whole)));
      }
      EXPECT_TRUE(says_once(rig.log().errors(), "1000 bytes is too short")) << pitch << " " << whole_before;
    }
  }
}

TEST_P(CameraBuffers, AFileWhoseBlocksLookLikePaddedFramesIsCutAndTimed) {
  const Video raw{"rggb", 60, 64, ""};
  const Video rgb = raw.as("RGB", "sRGB");
  const Scratch scratch;
  for (const Picture& codes : {camera_scene(raw), Picture{Plane(60, 64, 90)}}) {
    std::string file;
    for (int frame = 0; frame < 16; ++frame) file.append(codes[0].cells.begin(), codes[0].cells.end());
    Pipeline pipeline("filesrc location=" + scratch.write("a.raw", file) + " ! " + raw.caps() + " ! cudatonemap " +
                      with("adaptation-time=0") + kKeep);
    ASSERT_TRUE(pipeline.run());
    const auto samples = pipeline.samples();
    ASSERT_EQ(samples.size(), 16U);
    for (guint frame = 0; const auto& sample : samples) {
      GstBuffer* buffer = gst_sample_get_buffer(sample.get());
      EXPECT_TRUE(to_picture(buffer, rgb) == render(codes, raw, rgb));
      EXPECT_EQ(gst_sample_get_segment(sample.get())->format, GST_FORMAT_TIME);
      EXPECT_EQ(GST_BUFFER_PTS(buffer), frame++ * GST_SECOND / 30);
      EXPECT_EQ(GST_BUFFER_PTS(buffer) + GST_BUFFER_DURATION(buffer), frame * GST_SECOND / 30);
    }
  }
}

}  // namespace
}  // namespace test::camera_buffers_test

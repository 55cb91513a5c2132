// Both engines against the reference.
#include <hwy/targets.h>

#include <cmath>

#include "core/format/pixel_format.h"
#include "tests/reference/tonemapper.h"
#include "tests/support/backends.h"

namespace test::accuracy_test {
namespace {

TEST_BOTH_ENGINES(Accuracy);

void expect_reference(const Picture& codes, const Video& input, const Video& output, const std::string& properties) {
  EXPECT_TRUE(matches_reference(Direct(properties, input, output).process(codes), codes, input, output, properties))
      << properties << "\n"
      << input.caps() << "\n"
      << output.caps();
}

void expect_reference(const Video& input, const Video& output, const std::string& properties) {
  expect_reference(input.encode(with_noise(landscape(input.width, input.height), 0.02, 1)), input, output, properties);
}

Video usual_video(const tonemap::PixelFormat& format, int width, int height) {
  if (format.family == tonemap::Family::kGray) {
    return {format.name, width, height, format.depth_bits == 8 ? kFullRange709 : ""};
  }
  if (format.is_float()) return {format.name, width, height, kLinearRgb};
  const bool deep = format.depth_bits > 8;
  if (format.family == tonemap::Family::kRgb) return {format.name, width, height, deep ? kPqRgb : "sRGB"};
  return {format.name, width, height, deep ? kPq : "bt709", "mpeg2"};
}

TEST_P(Accuracy, EveryMethodOnEveryKindOfInput) {
  for (const std::string& method : method_names()) {
    for (const Video& input : {Video{"P010_10LE", 160, 90, kPq, "dv"}, Video{"I420_10LE", 160, 90, kHlg, "mpeg2"},
                               Video{"NV12", 160, 90, "bt601"}, Video{"RGBA_F32LE", 150, 85, kLinearRgb}}) {
      expect_reference(input, input.as("NV12"), with("method=" + method));
      expect_reference(input, input.as("RGBA", "sRGB"), with("method=" + method));
    }
    const Video sensor{"GRAY16_LE", 160, 120, ""};
    expect_reference(thermal_scene(160, 120, 7000, 7900), sensor, sensor.as("GRAY8", kFullRange709),
                     with("method=" + method));
  }
}

TEST_P(Accuracy, EveryFormatOfTheTableIsRead) {
  for (const tonemap::PixelFormat& format : tonemap::pixel_formats()) {
    expect_reference(usual_video(format, 64, 36), usual_video(format, 64, 36).as("NV12"), with("sensor=thermal"));
    expect_reference(usual_video(format, 37, 21), usual_video(format, 37, 21).as("RGBA", "sRGB"),
                     with("sensor=thermal"));
  }
  for (const tonemap::PixelFormat& format : tonemap::bayer_formats()) {
    for (const Video& input :
         {Video{format.name, 37, 21, ""}, Video{format.name, 530, 4, ""}, Video{format.name, 2, 1, ""}}) {
      // The reference does not guess how many bits of a word are used.
      const std::string white = " white-level=" + std::to_string((1 << format.depth_bits) - 1);
      expect_reference(recorded(dimmed(landscape(input.width, input.height), 0.002), input, {{2, 1, 1.5}, 12}), input,
                       input.as("RGB", "sRGB"),
                       with("black-level=12 white-balance=manual channel-gains=<2,1,1.5>" + white));
    }
  }
}

TEST_P(Accuracy, EveryWritableFormatOfTheTableIsWritten) {
  for (const tonemap::PixelFormat& format : tonemap::pixel_formats()) {
    if (!format.is_writable()) continue;
    const char* colorimetry = format.family == tonemap::Family::kRgb ? "sRGB" : "bt709";
    for (const Video& input : {Video{"P010_10LE", 64, 36, kPq}, Video{"P010_10LE", 37, 21, kPq}}) {
      expect_reference(input, input.as(format.name, colorimetry), with());
      expect_reference(input, input.as(format.name, colorimetry), with("blur=1 sharpen=1"));
    }
  }
}

// The GPU's quick kernels only take rows that start on a vector, and with local contrast only frames wider than 480.
// A width that is no multiple of 8 leaves a strip to the general kernel.
constexpr std::array kPitchedWidths{496, 502};

void expect_reference_when_pitched(const Picture& codes, Video input, Video output, const std::string& properties) {
  input.on_device = output.on_device = properties.find("backend=cuda") != std::string::npos;
  const Layout input_layout = Layout::pitched(input, 16);
  const Layout output_layout = Layout::pitched(output, 64);
  Bytes bytes = pack(codes, input, input_layout);
  Bytes written(output_layout.size_bytes, Layout::kGuardByte);
  Direct(properties, input, output).process(bytes, input_layout, written, output_layout);
  SCOPED_TRACE(properties + "\n" + input.caps() + "\n" + output.caps());
  EXPECT_EQ(damaged_guard_bytes(written, output, output_layout), 0);
  EXPECT_TRUE(matches_reference(unpack(written, output, output_layout), codes, input, output, properties));
}

Picture noisy_frame(const Video& video) {
  Picture codes = video.encode(with_noise(landscape(video.width, video.height), 0.05, 1));
  const tonemap::PixelFormat& format = *tonemap::find_pixel_format(video.format);
  if (format.fourth == tonemap::Fourth::kAlpha && format.depth_bits != 10) {
    const double top = format.is_float() ? 1 : std::exp2(format.depth_bits) - 1;
    codes[3] = Plane::of(video.width, video.height, [&](int x, int y) { return top * ((x + y) % 4) / 3; });
  }
  return codes;
}

TEST_P(Accuracy, EveryFormatIsReadFromPitchedRows) {
  for (const int width : kPitchedWidths) {
    for (const tonemap::PixelFormat& format : tonemap::pixel_formats()) {
      Video input = usual_video(format, width, 6);
      if (width % 8 != 0) input.chroma_site = "dv";
      for (const Video& output : {input.as("NV12"), input.as("BGRA", "sRGB")}) {
        expect_reference_when_pitched(noisy_frame(input), input, output, with("sensor=thermal"));
      }
    }
    for (const tonemap::PixelFormat& format : tonemap::bayer_formats()) {
      const Video input{format.name, width, 6, ""};
      expect_reference_when_pitched(recorded(dimmed(landscape(width, 6), 0.002), input, {{2, 1, 1.5}, 12}), input,
                                    input.as("NV12"),
                                    with("black-level=12 white-balance=manual channel-gains=<2,1,1.5>"));
    }
  }
}

TEST_P(Accuracy, AHalfThatIsNoNumberIsMendedInAWideRow) {
  const Video input{"RGBA_F16LE", kPitchedWidths[0], 6, kLinearRgb};
  const Video output = input.as("RGBA", "sRGB");
  Picture broken = noisy_frame(input);
  Picture mended = broken;
  broken[1].at(21, 3) = NAN;
  for (Plane& plane : std::span(mended).first(3)) {
    plane.at(21, 3) = (plane.at(20, 3) + plane.at(22, 3) + plane.at(21, 2) + plane.at(21, 4)) / 4;
  }
  EXPECT_TRUE(matches_reference(render(broken, input, output), mended, input, output, with()));
}

TEST_P(Accuracy, EveryWritableFormatIsWrittenToPitchedRows) {
  for (const int width : kPitchedWidths) {
    for (const tonemap::PixelFormat& format : tonemap::pixel_formats()) {
      if (!format.is_writable()) continue;
      const Video input{"P010_10LE", width, 6, kPq, width % 8 == 0 ? "mpeg2" : "jpeg"};
      const Video output = input.as(format.name, format.family == tonemap::Family::kRgb ? "sRGB" : "bt709");
      for (const char* properties : {"", "sharpen=1"}) {
        expect_reference_when_pitched(noisy_frame(input), input, output, with(properties));
      }
    }
  }
}

TEST_P(Accuracy, TransfersPrimariesMatricesRangesAndSitings) {
  for (const char* colorimetry :
       {kPq, kHlg, "1:6:14:7", "2:6:14:11", "bt709", "bt601", "bt2020-10", "1:4:7:1", "2:3:1:1", "2:4:4:3"}) {
    for (const char* site : {"jpeg", "mpeg2", "dv"}) {
      const Video input{"I420_10LE", 48, 32, colorimetry, site};
      expect_reference(input, input.as("I420", kFullRange709), with());
      expect_reference(input, input.as("RGBA", kVideoRgb), with());
    }
  }
}

// GStreamer's default siting depends on the height, and the sample grid skips pixels above 480.
TEST_P(Accuracy, LargeFrames) {
  for (const char* site : {"jpeg", "dv"}) {
    const Video input{"P010_10LE", 1024, 600, kPq, site};
    expect_reference(input, input.as("NV12"), with(site == std::string("dv") ? "method=adaptive sharpen=0.5" : ""));
  }
  const Video camera{"NV12", 1448, 40, "bt709", "mpeg2"};
  expect_reference(camera, camera, with("metering-region=<301,3,777,30>"));
}

TEST_P(Accuracy, TheLongestSides) {
  for (const Video& input : {Video{"P010_10LE", 16384, 2, kPq}, Video{"P010_10LE", 1, 16384, kPq}}) {
    expect_reference(input, input.as("NV12"), with("method=adaptive blur=1"));
  }
}

TEST_P(Accuracy, EachBorderAlsoOnAFrameSmallerThanTheRadius) {
  for (const std::string border : {"replicate", "wrap", "mirror", "constant", "none"}) {
    for (const Video& input : {Video{"P010_10LE", 140, 46, kPq}, Video{"P010_10LE", 5, 3, kPq}}) {
      for (const Video& output : {input.as("I420"), input.as("RGBA", "sRGB")}) {
        const std::string properties = with("blur=2 border-value=0.7 border=" + border);
        const Picture codes = input.encode(landscape(input.width, input.height));
        EXPECT_LE(largest_difference(
                      render(codes, input, output, properties),
                      reference::Tonemapper(input.encoding(), output.encoding(), reference::Options(properties))
                          .process(codes)),
                  1)
            << properties;
        expect_reference(input, output, with("sharpen=1.5 sharpen-radius=2 border-value=0.2 border=" + border));
      }
    }
  }
}

TEST_P(Accuracy, EachStage) {
  const Video input{"P010_10LE", 136, 72, kPq};
  for (const char* stage : {"blur=0.3",
                            "blur=3.5",
                            "blur=7",
                            "blur=16",
                            "sharpen=1 sharpen-threshold=6",
                            "view=gradient",
                            "view=gradient blur=1 sharpen=1",
                            "view=split",
                            "exposure=1.5",
                            "exposure=-2 method=adaptive",
                            "saturation=0",
                            "saturation=1.6",
                            "temperature=0.8 tint=-0.5",
                            "source-peak=600",
                            "reference-white=100",
                            "method=adaptive strength=0.4",
                            "method=adaptive local-contrast=0",
                            "method=adaptive local-contrast=2 max-gain=1.5",
                            "method=equalize bins=7",
                            "method=equalize metering-region=<11,9,60,41>",
                            "method=adaptive metering-region=<11,9,60,41>"}) {
    expect_reference(input, input.as("NV12"), with(stage));
    expect_reference(input, input.as("BGRx", "sRGB"), with(stage));
  }
}

TEST_P(Accuracy, InterlacedFrames) {
  for (const char* format : {"NV12", "I420", "UYVY"}) {
    const Video input{.format = format, .width = 64, .height = 40, .chroma_site = "mpeg2", .interlaced = true};
    for (const char* stage : {"", "method=equalize", "blur=2 sharpen=1"}) {
      expect_reference(input, input.as("NV12"), with(stage));
    }
  }
}

TEST_P(Accuracy, AdaptationFrameByFrame) {
  const Video hdr{"P010_10LE", 96, 54, kPq};
  const Video sensor{"GRAY16_LE", 96, 54, ""};
  for (const auto& [input, method] : {std::pair{hdr, "natural"},
                                      {hdr, "bt2390"},
                                      {hdr, "adaptive"},
                                      {hdr.as("NV12"), "adaptive"},
                                      {sensor, "adaptive"}}) {
    const std::string properties = with(std::string("adaptation-time=0.3 method=") + method);
    Direct engine(properties, input, input.as("NV12"));
    reference::Tonemapper mapper(input.encoding(), input.as("NV12").encoding(), reference::Options(properties));
    for (int frame = 0; frame < 20; ++frame) {
      const Picture codes = input.format == sensor.format
                                ? thermal_scene(96, 54, 7000 + (3 * frame), 7900 + (9 * frame))
                                : input.encode(dimmed(landscape(96, 54), std::pow(0.93, frame)));
      ASSERT_TRUE(matches(engine.process(codes), {mapper.process(codes, 1.0 / 30)}, input.as("NV12")))
          << input.format << " " << method << " " << frame;
    }
  }
}

TEST(CpuEngine, EveryInstructionSetMatchesTheReference) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    const Video input{"I420_10LE", 150, 38, kPq, "dv"};
    for (const char* stage : {"", "method=adaptive blur=1 sharpen=1", "method=equalize", "view=split"}) {
      expect_reference(input, input.as("NV12"), std::string("backend=cpu dither=false ") + stage);
      expect_reference(input.as("YUY2"), input.as("RGBA", "sRGB"), std::string("backend=cpu dither=false ") + stage);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(CpuEngine, RefusesSettingsOutsideTheirRange) {
  const Video video{"NV12"};
  for (const char* setting : {"bins=5000", "blur=17", "max-gain=0", "exposure=nan"}) {
    EXPECT_THROW(Direct(std::string("backend=cpu ") + setting, video, video).process(flat(video, 1)),
                 std::runtime_error)
        << setting;
  }
}

TEST(CpuEngine, TheNumberOfThreadsChangesNothing) {
  const Video input{"P010_10LE", 320, 180, kPq};
  const Picture codes = input.encode(landscape(320, 180));
  for (const std::string stage : {"method=adaptive sharpen=1", "method=equalize"}) {
    EXPECT_TRUE(Direct("backend=cpu n-threads=1 " + stage, input, input.as("NV12")).process(codes) ==
                Direct("backend=cpu n-threads=7 " + stage, input, input.as("NV12")).process(codes));
  }
}

}  // namespace
}  // namespace test::accuracy_test

// Raw cameras through the element: caps, files, levels and statistics.
#include <numeric>

#include "core/format/pixel_format.h"
#include "tests/support/backends.h"
#include "tests/support/element/pipeline.h"

namespace test::raw_test {
namespace {

TEST_BOTH_BACKENDS(Raw);

const Video kRaw{"rggb12le", 64, 36, ""};
const Video kRgb = kRaw.as("RGB", "sRGB");

Picture scene_on(const Video& sensor) {
  return recorded(dimmed(landscape(sensor.width, sensor.height), 0.002), sensor, {{2, 1, 1.5}, 8});
}

TEST_P(Raw, EveryBayerFormatNegotiatesSrgb) {
  for (const tonemap::PixelFormat& format : tonemap::bayer_formats()) {
    const Video raw = kRaw.as(format.name, "");
    Rig rig(with("hdr-only=true"), raw, {});
    const Buffer output = rig.push(to_buffer(scene_on(raw), raw));
    ASSERT_TRUE(output) << format.name;
    EXPECT_TRUE(says_once({rig.output_caps()}, "colorimetry=(string)sRGB"));
    EXPECT_TRUE(to_picture(output.get(), kRgb) == Direct(with(), raw, kRgb).process(scene_on(raw))) << format.name;
  }
}

TEST_P(Raw, AFileIsCutIntoFramesAndItsRestIsAnError) {
  const Scratch scratch;
  const Video raw{"gbrg", 70, 40, ""};  // GStreamer would pad its rows
  const Picture codes = scene_on(raw);
  const std::string frame(codes[0].cells.begin(), codes[0].cells.end());
  for (const std::string block : {"1000", "2800", "7000"}) {
    const std::string rest = " blocksize=" + block + " ! " + raw.caps() + " ! cudatonemap " + with() + kKeep;
    std::string frames = frame;
    Pipeline whole("filesrc location=" + scratch.write("a.raw", frames.append(frame).append(frame)) + rest);
    ASSERT_TRUE(whole.run());
    const auto samples = whole.samples();
    ASSERT_EQ(samples.size(), 3U);
    EXPECT_TRUE(to_picture(gst_sample_get_buffer(samples[0].get()), raw.as("RGB")) ==
                render(codes, raw, raw.as("RGB", "sRGB")));
    Pipeline cut("filesrc location=" + scratch.write("b.raw", frame + "rest") + rest);
    EXPECT_FALSE(cut.run());
    EXPECT_TRUE(says_once(cut.log().errors(), "ends 4 bytes into a frame"));
  }
}

TEST_P(Raw, BalanceSettingsThatDoNothingGetOneWarning) {
  for (const auto& [settings, advice] : {std::pair{"channel-gains=<2,1,1.5>", "set white-balance=manual"},
                                         {"white-balance=probe", "set probe-points"}}) {
    Rig rig(with(settings), kRaw, kRgb);
    for (int frame = 0; frame < 3; ++frame) rig.process(scene_on(kRaw));
    EXPECT_TRUE(says_once(rig.log().warnings(), advice));
  }
  Rig rig(with("white-balance=manual channel-gains=<2,1,1.5>"), kRaw, kRgb);
  rig.process(scene_on(kRaw));
  EXPECT_TRUE(rig.log().warnings().empty());
}

TEST_P(Raw, StatisticsNameTheSensorAndItsLevels) {
  const auto expect_reading = [](const Picture& frame, const Video& input, const std::string& settings,
                                 const char* sensor, double black, double white) {
    Rig rig(with("post-messages=true " + settings), input, input.as("NV12"));
    rig.process(frame);
    const Structure stats = std::move(rig.finish().at(0));
    EXPECT_STREQ(gst_structure_get_string(stats.get(), "sensor"), sensor) << input.format << settings;
    EXPECT_NEAR(number(stats, "black-level"), black, 8) << input.format << settings;
    EXPECT_NEAR(number(stats, "white-level"), white, 1) << input.format << settings;
  };
  const Image scene = room({0.15, 0.3, 0.1});
  for (const Video& sensor : {Video{"rggb16le", 240, 160, ""}, Video{"GRAY16_LE", 240, 160, ""}}) {
    const Picture counts = recorded(scene, sensor, {{2, 1, 1.5}, 200, 4095});
    expect_reading(counts, sensor, "", "light", 200, 4095);
    expect_reading(counts, sensor, "black-level=150 white-level=3000", "light", 150, 3000);
  }
  for (const char* settings : {"", "range-min=1 range-max=9000"}) {
    expect_reading(thermal_scene(64, 36, 7000, 7400), kRaw.as("GRAY16_LE", ""), settings, "thermal", 0, 65535);
  }
  expect_reading(kRgb.encode(landscape(64, 36)), kRgb, "", "none", 0, 255);
}

TEST_P(Raw, LevelsThatContradictNameTheirProperties) {
  EXPECT_TRUE(says_once({failure_to_start(with("black-level=900 white-level=800"))},
                        "black-level, 900, is not below white-level, 800"));
  EXPECT_TRUE(says_once(Rig(with("black-level=5000"), kRaw, kRgb).log().errors(),
                        "black-level, 5000, is not below white-level, 4095"));
  Rig rig(with("black-level=8"), kRaw, kRgb);
  const Picture before = rig.process(scene_on(kRaw));
  rig.set("white-level=4");
  EXPECT_TRUE(says_once(rig.log().warnings(), "Cannot set white-level"));
  EXPECT_TRUE(rig.process(scene_on(kRaw)) == before);
}

TEST_P(Raw, StatisticsServeAnExposureLoop) {
  for (const Video& sensor : {Video{"rggb12le", 200, 100, ""}, Video{"GRAY16_LE", 200, 100, ""}}) {
    const Image scene = with_patch(with_patch(flat(sensor, 0.2), {0, 0, 30, 100}, 9), {190, 0, 10, 100}, 0);
    Rig rig(with("post-messages=true white-balance=manual channel-gains=<2,1,1.5>"), sensor, sensor.as("NV12"));
    rig.process(recorded(scene, sensor, {{2, 1, 1.5}, 95, 4095}));
    const Structure stats = std::move(rig.finish().at(0));
    EXPECT_STREQ(gst_structure_get_string(stats.get(), "unit"), "counts");
    EXPECT_NEAR(number(stats, "clipped-high"), 0.15, 0.01) << sensor.format;
    EXPECT_NEAR(number(stats, "clipped-low"), 0.05, 0.01);
    const double black = sensor.is_bayer() ? 0 : 95;
    EXPECT_NEAR(number(stats, "median"), 800 + black, 2);
    EXPECT_NEAR(numbers(stats, "channel-means").at(1), (0.8 * 800) + (0.15 * 4000) + black, 2);
    EXPECT_EQ(numbers(stats, "channel-gains"),
              (sensor.is_bayer() ? std::vector{2.0, 1.0, 1.5} : std::vector{1.0, 1.0, 1.0}));
  }
}

TEST_P(Raw, TheHistogramOfAThermalFrameWithAFlameHasEvenBins) {
  const Video sensor{"GRAY16_LE", 100, 100, ""};
  Rig rig(with("post-messages=true"), sensor, sensor.as("GRAY8"));
  rig.process(Picture{Plane::of(100, 100, [](int x, int y) { return (y < 10 ? 30000 : 7000) + x; })});
  const Structure stats = std::move(rig.finish().at(0));
  const std::vector<double> histogram = numbers(stats, "histogram");
  const auto below = [&](double counts) {
    const double share = (counts - number(stats, "axis-min")) / (number(stats, "axis-max") - number(stats, "axis-min"));
    return std::reduce(histogram.begin(), histogram.begin() + std::lround(share * 1024));
  };
  EXPECT_EQ(below(7200), 9000);
  EXPECT_EQ(below(29900), 9000);
  EXPECT_EQ(std::reduce(histogram.begin(), histogram.end()), 10000);
}

}  // namespace
}  // namespace test::raw_test

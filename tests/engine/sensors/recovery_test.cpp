// Three seconds after any disturbance of up to one second, a camera's picture is that of the undisturbed stream.
// TONEMAP_RECOVERY_CASES sets how many disturbances are drawn for each kind of camera, and TONEMAP_RANDOM_SEED the
// first seed.
#include <cmath>
#include <random>

#include "tests/support/backends.h"

namespace test::recovery_test {
namespace {

TEST_BOTH_ENGINES(Recovery);

constexpr int kWidth = 96;
constexpr int kHeight = 64;

enum class Camera : std::uint8_t { kBayer, kMono, kThermal, kWebcam };
enum class Disturbance : std::uint8_t { kDark, kBlank, kBlown, kNoise, kFlat, kDimmed, kLost, kCount };

class Case {
 public:
  Case(Camera camera, unsigned seed)
      : random_(seed), disturbance_(static_cast<Disturbance>(seed % static_cast<unsigned>(Disturbance::kCount))) {
    video.fps = std::array{9, 15, 30}[between(0, 2)];
    frames = between(1, video.fps);
    first_frame = between(0, 2) == 0 ? 0 : between(1, video.fps);
    if (between(0, 1) == 0) region_ = {between(0, 40), between(0, 30), between(20, kWidth), between(10, kHeight)};
    const Image scene = dimmed(landscape(kWidth, kHeight, seed), std::exp2(-between(0, 4)));
    if (camera == Camera::kWebcam) {
      video = video.as("YUY2");
      clean = video.encode(scene);
      black_ = 16;
    } else if (camera == Camera::kThermal) {
      black_ = between(2000, 30000);
      clean = thermal_scene(kWidth, kHeight, black_, black_ + between(100, 1000));
    } else {
      if (camera == Camera::kBayer) video.format = between(0, 1) == 0 ? "grbg12le" : "rggb16le";
      black_ = std::array{0, 64, 240, 512}[between(0, 3)];
      clean = with_sensor_noise(recorded(dimmed(scene, 0.004), video, {{2, 1, 1.5}, black_, 4095}), video, black_, 0.5,
                                3, seed);
    }
    flat_share_ = between(0, 1000) / 1000.0;
    for (const char* property : {" denoise=1", " defective-pixels=true", " destripe=true", " vignetting=<1.5>"}) {
      if (between(0, 2) == 0) properties += property;
    }
  }

  bool loses_frames() const { return disturbance_ == Disturbance::kLost; }

  Picture disturbed() {
    Picture frame = clean;
    for (Plane& plane : frame) {
      plane.each([&](int x, int y) {
        if (region_.holds(x * kWidth / plane.width, y)) plane.at(x, y) = std::round(disturbed(plane.at(x, y)));
      });
    }
    return frame;
  }

  std::string description() const {
    return video.caps() + properties + " disturbance " + std::to_string(static_cast<int>(disturbance_)) +
           " from frame " + std::to_string(first_frame) + " for " + std::to_string(frames) + ", in a region " +
           std::to_string(region_.width) + " wide; black " + std::to_string(black_) + ", share " +
           std::to_string(flat_share_);
  }

  Video video{"GRAY16_LE", kWidth, kHeight, ""};
  Picture clean;
  int first_frame;
  int frames;
  std::string properties;

 private:
  int between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }

  double disturbed(double code) {
    const int top = (1 << video.encoding().bits) - 1;
    switch (disturbance_) {
      case Disturbance::kDark:
        return std::max(black_ + between(-4, 4), 0.0);
      case Disturbance::kBlown:
        return top;
      case Disturbance::kNoise:
        return between(0, top);
      case Disturbance::kFlat:
        return top * std::pow(flat_share_, 3);
      case Disturbance::kDimmed:
        return code * flat_share_;
      default:
        return 0;
    }
  }

  std::mt19937 random_;
  Disturbance disturbance_;
  reference::Region region_{0, 0, kWidth, kHeight};
  double black_ = 0;
  double flat_share_ = 0;
};

TEST_P(Recovery, EveryCameraIsBackThreeSecondsAfterADisturbance) {
  const int cases = from_environment("TONEMAP_RECOVERY_CASES", 7);
  const int first_seed = from_environment("TONEMAP_RANDOM_SEED", 1);
  for (const Camera camera : {Camera::kBayer, Camera::kMono, Camera::kThermal, Camera::kWebcam}) {
    for (int seed = first_seed; seed < first_seed + cases; ++seed) {
      Case drawn(camera, seed);
      const Video rgb = drawn.video.as("RGB", "sRGB");
      const Layout input_layout(drawn.video);
      const Layout output_layout(rgb);
      Bytes clean = pack(drawn.clean, drawn.video, input_layout);
      Bytes output(output_layout.size_bytes);
      Direct engine(with(drawn.properties), drawn.video, rgb);
      const auto play_clean = [&](int frames) {
        for (int frame = 0; frame < frames; ++frame) engine.process(clean, input_layout, output, output_layout);
      };
      play_clean(drawn.first_frame);
      for (int frame = 0; frame < drawn.frames; ++frame) {
        if (drawn.loses_frames()) {
          engine.lose_frame();
        } else {
          engine.process(drawn.disturbed());
        }
      }
      play_clean(3 * drawn.video.fps);
      // The scene is still, so once defects are known, all frames of the undisturbed stream are much the same.
      Direct undisturbed(with(drawn.properties), drawn.video, rgb);
      for (int frame = 0; !drawn.properties.empty() && frame < 3 * drawn.video.fps; ++frame) {
        undisturbed.process(clean, input_layout, output, output_layout);
      }
      const Picture wanted = undisturbed.process(drawn.clean);
      const Picture shown = engine.process(drawn.clean);
      for (int channel = 0; channel < 3; ++channel) {
        EXPECT_LE(mean(difference(shown[channel], wanted[channel])), 6)
            << "camera " << static_cast<int>(camera) << " seed " << seed << ": " << drawn.description();
      }
    }
  }
}

}  // namespace
}  // namespace test::recovery_test

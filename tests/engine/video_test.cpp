// How the picture moves over time.
#include <cmath>

#include "tests/support/backends.h"

namespace test::video_test {
namespace {

TEST_BOTH_ENGINES(OverTime);

const Video kHdr{"P010_10LE", 160, 90, kPq};
const Video kSdr = kHdr.as("NV12");
const std::vector<std::string> kMeasuringMethods{"method=natural", "method=bt2390", "method=adaptive", "method=hable",
                                                 "method=linear"};

Image scene(unsigned seed = 1) { return landscape(kHdr.width, kHdr.height, seed); }

// A room with nothing above 150 nits, so that a highlight has everything to change.
Image dim_room() {
  Image room = scene();
  for (Rgb& pixel : room.cells) pixel = reference::scaled(pixel, 1 / (1 + (pixel[1] / 150)));
  return room;
}

// The largest move of the mean of `watched` from one frame to the next.
double largest_step(Direct& engine, int frames, const reference::Region& watched, const auto& frame_at) {
  double largest = 0;
  double previous = mean(crop(engine.process(frame_at(0))[0], watched));
  for (int frame = 1; frame < frames; ++frame) {
    const double now = mean(crop(engine.process(frame_at(frame))[0], watched));
    largest = std::max(largest, std::abs(now - std::exchange(previous, now)));
  }
  return largest;
}

TEST_P(OverTime, NoiseAndABlinkingPixelLeaveTheMeanStill) {
  const Image room = dim_room();
  const std::array blinking{kHdr.encode(room), kHdr.encode(with_patch(room, {80, 80, 1, 1}, 10000))};
  for (const std::string& method : kMeasuringMethods) {
    Direct noisy(with(method), kHdr, kSdr);
    EXPECT_LE(largest_step(noisy, 12, {0, 0, 160, 90}, [&](int frame) { return with_noise(room, 0.02, frame + 1); }),
              0.1)
        << method;
    Direct blinked(with(method), kHdr, kSdr);
    EXPECT_LE(largest_step(blinked, 12, {0, 0, 160, 90}, [&](int frame) { return blinking.at(frame % 2); }), 0.1)
        << method;
  }
}

TEST_P(OverTime, ABrightObjectMovesTheRestSlowly) {
  const Picture before = kHdr.encode(dim_room());
  for (const auto& [object, limit] : {std::pair{reference::Region{0, 40, 12, 12}, 0.2}, {{0, 30, 40, 36}, 0.5}}) {
    const Picture after = kHdr.encode(with_patch(dim_room(), object, 4000));
    for (const std::string& method : kMeasuringMethods) {
      Direct engine(with("dither=true " + method), kHdr, kSdr);
      EXPECT_LE(largest_step(engine, 40, {48, 0, 112, 90}, [&](int frame) { return frame < 3 ? before : after; }),
                limit)
          << method << " " << object.width;
    }
  }
}

TEST_P(OverTime, TheCurveArrivesWhereAFreshStartWould) {
  const Picture after = kHdr.encode(with_patch(dim_room(), {0, 30, 40, 36}, 4000));
  for (const std::string method : {"method=natural", "method=bt2390", "method=adaptive"}) {
    Direct engine(with("adaptation-time=0.1 " + method), kHdr, kSdr);
    engine.process(dim_room());
    for (int frame = 0; frame < 60; ++frame) engine.process(after);
    EXPECT_LE(largest_difference(engine.process(after), render(after, kHdr, kSdr, method)), 1) << method;
  }
}

TEST_P(OverTime, ACutAndASeekSettleAtOnce) {
  for (const std::string& method : kMeasuringMethods) {
    Direct engine(with("post-messages=true " + method), kHdr, kSdr);
    for (int frame = 0; frame < 4; ++frame) engine.process(scene());
    const Image other = dimmed(scene(2), 0.1);
    EXPECT_LE(largest_difference(engine.process(other), render(other, kHdr, kSdr, method)), 1) << method;
    engine.restart();
    const Image brighter = dimmed(other, 3);  // which would be no cut
    EXPECT_LE(largest_difference(engine.process(brighter), render(brighter, kHdr, kSdr, method)), 1) << method;
    std::vector<double> cuts;
    for (const tonemap::Report& report : engine.reports()) cuts.push_back(report.scene.figures.scene_cut ? 1 : 0);
    EXPECT_EQ(cuts, (std::vector<double>{0, 0, 0, 0, 1, 0}));
  }
}

TEST_P(OverTime, AFadeToBlackNeverBrightens) {
  for (const double exponent : {1.0, 2.4}) {
    std::vector<Picture> fade;
    for (int frame = 0; frame <= 45; ++frame) {
      fade.push_back(kHdr.encode(dimmed(scene(), std::pow(std::max(1 - (frame / 40.0), 0.0), exponent))));
    }
    for (const std::string& method : kMeasuringMethods) {
      Direct engine(with(method), kHdr, kSdr);
      double previous = 255;
      for (const Picture& frame : fade) {
        const double now = mean(engine.process(frame)[0]);
        EXPECT_LE(now, std::exchange(previous, now)) << method << " " << exponent;
      }
      EXPECT_EQ(previous, 16);
    }
  }
}

TEST_P(OverTime, TheFrameRateDoesNotChangeThePace) {
  for (const std::string method : {"method=natural", "method=bt2390", "method=adaptive"}) {
    const auto play = [&](int fps) {
      Video input{"P010_10LE", 96, 54, kPq};
      input.fps = fps;
      Direct engine(with(method), input, input.as("NV12"));
      const Image still = landscape(96, 54);
      std::vector<Picture> pictures;
      for (int frame = 0; frame <= 2 * fps; ++frame) {
        const Picture output = engine.process(dimmed(still, std::exp2(-1.5 * frame / fps)));
        if (frame % (fps / 3) == 0) pictures.push_back(output);
      }
      return pictures;
    };
    const std::vector<Picture> slow = play(15);
    const std::vector<Picture> fast = play(60);
    for (std::size_t index = 0; index < slow.size(); ++index) {
      EXPECT_LE(largest_difference(slow[index], fast[index]), 1) << method;
    }
  }
}

TEST_P(OverTime, FreezeHoldsTheCurveEvenThroughACut) {
  for (const std::string method : {"natural", "bt2390", "adaptive", "equalize"}) {
    Direct engine(with("local-contrast=0 method=" + method), kHdr, kSdr);
    const Picture first = engine.process(scene());
    engine.set("freeze=true");
    for (int frame = 0; frame < 3; ++frame) engine.process(dimmed(scene(2), 0.05));
    const reference::Region kept{0, 0, 80, 90};
    EXPECT_TRUE(crop(engine.process(with_patch(scene(), {80, 0, 80, 90}, 9000))[0], kept) == crop(first[0], kept))
        << method;
  }
}

TEST_P(OverTime, FreezeHoldsEqualizeWhileStatisticsComeAndGo) {
  Direct engine(with("method=equalize"), kHdr, kSdr);
  engine.process(scene());
  engine.set("freeze=true");
  const Image other = dimmed(scene(2), 0.05);
  const reference::Region above_scope{0, 0, 160, 60};
  const Plane held = crop(engine.process(other)[0], above_scope);
  for (const char* change : {"show-scope=true", "show-scope=false", "post-messages=true", "post-messages=false"}) {
    engine.set(change);
    EXPECT_TRUE(crop(engine.process(other)[0], above_scope) == held) << change;
  }
}

TEST_P(OverTime, AdaptationDoesNotUndoExposure) {
  Direct engine(with("method=adaptive adaptation-time=0.1"), kHdr, kSdr);
  const Picture codes = kHdr.encode(scene());
  const double before = mean(engine.process(codes)[0]);
  engine.set("exposure=-1");
  const Picture darker = engine.process(codes);
  EXPECT_LT(mean(darker[0]), before - 10);
  for (int frame = 0; frame < 20; ++frame) engine.process(codes);
  EXPECT_LE(largest_difference(engine.process(codes), darker), 1);
}

}  // namespace
}  // namespace test::video_test

// Whether a part of a kernel can draw a frame, and what is in the way if it cannot.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace tonemap::cuda {

// The later an obstacle is listed, the nearer the kernel came to fitting.
enum class Obstacle : std::uint8_t {
  kSettings,
  kInputFormat,
  kOutputFormat,
  kSmallCells,
  kOutputRows,
  kInputRows,
  kOddHeight,
  kNarrow,
  kTurnedOff,
  kNone,
};

inline const char* text_of(Obstacle obstacle) {
  constexpr std::array kTexts{"no quick kernel has this combination of settings",
                              "no quick kernel reads this input format with these levels",
                              "no quick kernel writes this output format",
                              "local contrast needs a side of more than 480 pixels",
                              "the output's rows do not start on multiples of 16 bytes",
                              "the input's rows do not start on multiples of 16 bytes",
                              "the height is odd",
                              "the frame is narrower than 8 pixels",
                              "quick paths are turned off",
                              ""};
  return kTexts.at(static_cast<std::size_t>(obstacle));
}

struct Fit {
  Obstacle obstacle = Obstacle::kNone;

  explicit operator bool() const { return obstacle == Obstacle::kNone; }
  friend Fit operator&(Fit one, Fit other) { return {std::min(one.obstacle, other.obstacle)}; }
};

inline Fit needs(bool holds, Obstacle otherwise) { return {holds ? Obstacle::kNone : otherwise}; }

}  // namespace tonemap::cuda

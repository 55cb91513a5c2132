// Places in a frame, in pixels.
#pragma once

#include "core/support/portable.h"

namespace tonemap {

struct Point {
  int x = 0;
  int y = 0;
  bool operator==(const Point&) const = default;
};

struct Rect {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  TONEMAP_SHARED int right() const { return x + width; }
  TONEMAP_SHARED int bottom() const { return y + height; }
  TONEMAP_SHARED bool empty() const { return width <= 0 || height <= 0; }
  TONEMAP_SHARED bool contains(int px, int py) const { return px >= x && px < right() && py >= y && py < bottom(); }

  TONEMAP_SHARED Rect clipped_to(int frame_width, int frame_height) const {
    const int left = std::max(x, 0);
    const int top = std::max(y, 0);
    return {left, top, std::min(right(), frame_width) - left, std::min(bottom(), frame_height) - top};
  }

  bool operator==(const Rect&) const = default;
};

}  // namespace tonemap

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

// The part of a square that lies in the frame. It is empty if the centre is outside.
TONEMAP_SHARED Rect square_around(Point centre, int side, int frame_width, int frame_height) {
  if (!Rect{0, 0, frame_width, frame_height}.contains(centre.x, centre.y)) return {};
  return Rect{centre.x - (side / 2), centre.y - (side / 2), side, side}.clipped_to(frame_width, frame_height);
}

}  // namespace tonemap

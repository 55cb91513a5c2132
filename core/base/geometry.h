// Places in a frame, in pixels.
#pragma once

#include "core/base/portable.h"

namespace tonemap {

struct Point {
  int x = 0;
  int y = 0;
  bool operator==(const Point&) const = default;
};

// A place between pixels. The centre of the first pixel is at 0.5, 0.5.
struct Position {
  double x = 0;
  double y = 0;
};

struct Size {
  int width = 0;
  int height = 0;

  TONEMAP_SHARED Size transposed_if(bool transposes) const { return transposes ? Size{height, width} : *this; }
  bool operator==(const Size&) const = default;
};

struct Rect {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  TONEMAP_SHARED int right() const { return x + width; }
  TONEMAP_SHARED int bottom() const { return y + height; }
  TONEMAP_SHARED Size size() const { return {width, height}; }
  TONEMAP_SHARED bool empty() const { return width <= 0 || height <= 0; }
  TONEMAP_SHARED bool contains(int px, int py) const { return px >= x && px < right() && py >= y && py < bottom(); }

  bool holds(Position place) const { return place.x >= x && place.x <= right() && place.y >= y && place.y <= bottom(); }

  TONEMAP_SHARED Rect clipped_to(int frame_width, int frame_height) const {
    const int left = std::max(x, 0);
    const int top = std::max(y, 0);
    return {left, top, std::min(right(), frame_width) - left, std::min(bottom(), frame_height) - top};
  }

  TONEMAP_SHARED Rect moved_by(int right, int down) const { return {x + right, y + down, width, height}; }

  TONEMAP_SHARED Rect clipped_to(const Rect& bounds) const {
    return moved_by(-bounds.x, -bounds.y).clipped_to(bounds.width, bounds.height).moved_by(bounds.x, bounds.y);
  }

  bool operator==(const Rect&) const = default;
};

// Grows to hold places. Those with a NaN are left out.
class Bounds {
 public:
  void add(Position place) {
    if (std::isnan(place.x + place.y)) return;
    first_ = {std::min(first_.x, place.x), std::min(first_.y, place.y)};
    last_ = {std::max(last_.x, place.x), std::max(last_.y, place.y)};
  }

  // The pixels of `area` that cover them.
  Rect within(const Rect& area) const {
    const auto edge = [](double place, int low, int high) {
      return static_cast<int>(clamped<double>(place, low, high));
    };
    const int left = edge(std::floor(first_.x), area.x, area.right());
    const int top = edge(std::floor(first_.y), area.y, area.bottom());
    return {left, top, edge(std::ceil(last_.x), left, area.right()) - left,
            edge(std::ceil(last_.y), top, area.bottom()) - top};
  }

 private:
  Position first_{HUGE_VAL, HUGE_VAL};
  Position last_{-HUGE_VAL, -HUGE_VAL};
};

// One of the eight orientations of a picture. The picture is first mirrored, and then its rows become columns.
struct Turn {
  bool mirrors_x = false;
  bool mirrors_y = false;
  bool transposes = false;

  // Where a pixel of the turned picture lies in the original, which has this size.
  TONEMAP_SHARED Point source_of(Point turned, Size size) const {
    const int x = transposes ? turned.y : turned.x;
    const int y = transposes ? turned.x : turned.y;
    return {mirrors_x ? size.width - 1 - x : x, mirrors_y ? size.height - 1 - y : y};
  }

  bool operator==(const Turn&) const = default;
};

// The part of a square that lies in the frame. It is empty if the centre is outside.
TONEMAP_SHARED Rect square_around(Point centre, int side, int frame_width, int frame_height) {
  if (!Rect{0, 0, frame_width, frame_height}.contains(centre.x, centre.y)) return {};
  return Rect{centre.x - (side / 2), centre.y - (side / 2), side, side}.clipped_to(frame_width, frame_height);
}

}  // namespace tonemap

// Turns a rendered picture and puts it between black bars. Samples are moved plane by plane, and keep their codes.
#pragma once

#include <array>
#include <cstdint>

#include "core/format/picture.h"
#include "core/settings/framing.h"

namespace tonemap {

// An element is the bytes that move together: a whole RGB pixel, a pair of interleaved chroma samples, or one sample.
struct PlaneMove {
  Component source;
  Component target;
  int element_bytes;
  Rect placement;  // in the target's elements
  Turn turn;
  std::uint64_t black;  // an element of the bars
  // After a quarter turn, a 4:2:2 chroma sample covers two of the source's rows and half of one of its samples.
  bool resamples_chroma;
  Size pixels;  // of the source
  // Rows of interlaced 4:2:0 chroma alternate between the fields. If their number and that of the luma rows differ in
  // parity, a flip would give each field the other's colours, so each row comes from the one beside it.
  bool shifts_rows;

  // Whether each element is simply the one that `turn` points to.
  TONEMAP_SHARED bool is_plain() const { return !resamples_chroma && !shifts_rows; }

  // Writes one element of the target.
  template <int kBytes>
  TONEMAP_SHARED void move(int x, int y) const {
    std::uint8_t* to = target.address(x, y);
    if (!placement.contains(x, y)) {
      memcpy(to, &black, kBytes);
    } else if (kBytes <= 2 && resamples_chroma) {
      using Word = std::conditional_t<kBytes == 1, std::uint8_t, std::uint16_t>;
      const auto code = [&](int column) {
        const Point from = turn.source_of({minimum(column, pixels.height - 1), y - placement.y}, pixels);
        return load_word<Word>(source.address(from.x / 2, from.y));
      };
      const int column = 2 * (x - placement.x);
      store_word(to, static_cast<Word>((code(column) + code(column + 1) + 1) / 2));
    } else {
      Point from = turn.source_of({x - placement.x, y - placement.y}, {source.width, source.height});
      if (shifts_rows) from.y += from.y > 0 ? -1 : 1;
      memcpy(to, source.address(from.x, from.y), kBytes);
    }
  }
};

// Calls `use(bytes)` with the size of an element as a std::integral_constant.
template <class Use>
TONEMAP_SHARED void with_element_size(int element_bytes, Use use) {
  if (element_bytes == 1) use(std::integral_constant<int, 1>{});
  if (element_bytes == 2) use(std::integral_constant<int, 2>{});
  if (element_bytes == 3) use(std::integral_constant<int, 3>{});
  if (element_bytes == 4) use(std::integral_constant<int, 4>{});
  if (element_bytes == 8) use(std::integral_constant<int, 8>{});
}

struct PlacePlan {
  std::array<PlaneMove, 3> moves;
  int move_count;
};

// `rendered` has the format of `output`, and the framing's rendered size.
PlacePlan plan_placing(const Picture& rendered, const Picture& output, const Framing& framing);

}  // namespace tonemap

// Turns a plane, and draws the bars around it.
#include "cpu/stages.h"

namespace tonemap::cpu {
namespace {

// Few enough columns that the source rows which a quarter turn reads for them stay in the L1 cache.
constexpr int kTileColumns = 64;

// Writes elements of row `y` that all lie inside the placement. In the source they are evenly spaced.
template <int kBytes>
void move_run(const PlaneMove& move, int y, Span columns) {
  const auto address = [&](int x) {
    const Point from =
        move.turn.source_of({x - move.placement.x, y - move.placement.y}, {move.source.width, move.source.height});
    return move.source.address(from.x, from.y);
  };
  const std::uint8_t* from = address(columns.begin);
  const std::ptrdiff_t from_step = columns.length() > 1 ? address(columns.begin + 1) - from : 0;
  std::uint8_t* to = move.target.address(columns.begin, y);
  const std::ptrdiff_t to_step = move.target.step;
  for (int index = 0; index < columns.length(); ++index) {
    memcpy(to + (index * to_step), from + (index * from_step), kBytes);
  }
}

template <int kBytes>
void place_rows(const PlaneMove& move, Rows rows) {
  for (int left = 0; left < move.target.width; left += kTileColumns) {
    const Span columns{left, std::min(left + kTileColumns, move.target.width)};
    for (int y = rows.begin; y < rows.end; ++y) {
      if (!move.shifts_rows && move.placement.contains(left, y) && columns.end <= move.placement.right()) {
        move_run<kBytes>(move, y, columns);
      } else {
        for (int x = left; x < columns.end; ++x) move.move<kBytes>(x, y);
      }
    }
  }
}

}  // namespace

void place(const PlaneMove& move, Rows rows) {
  with_element_size(move.element_bytes, [&](auto bytes) { place_rows<bytes()>(move, rows); });
}

}  // namespace tonemap::cpu

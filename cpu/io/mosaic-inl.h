// Reads runs of a Bayer mosaic as balanced linear RGB. Included once per instruction set.
#if defined(TONEMAP_CPU_MOSAIC_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TONEMAP_CPU_MOSAIC_INL_H
#undef TONEMAP_CPU_MOSAIC_INL_H
#else
#define TONEMAP_CPU_MOSAIC_INL_H
#endif

#include <utility>

#include "core/plan/frame_plan.h"
#include "cpu/io/rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tonemap::cpu::HWY_NAMESPACE {

class MosaicReader {
 public:
  MosaicReader(const Picture& picture, const AnalysisPlan& plan)
      : picture_(picture), decompanding_(plan.decode.decompanding), levels_(plan.setup.levels) {}

  // Reads `count` pixels of row `y`, starting at the even column `x`.
  void read(int x, int y, int count, RunBuffers& runs) {
    std::array<const float*, kRows> rows{};
    for (int row = 0; row < kRows; ++row) rows.at(row) = roots_of(x, y + row - kReach, count) + kReach;
    const bool in_red_row = (y & 1) == picture_.red.y;
    const SensorLevels levels = levels_;
    for (int index = 0; index < count; index += kLanes) {
      const auto at = [&](int across, int down) HWY_ATTR { return load(rows[kReach + down] + index + across); };
      const MosaicSums<Floats> sums{at(0, 0),
                                    at(-1, 0) + at(1, 0),
                                    at(-2, 0) + at(2, 0),
                                    at(0, -1) + at(0, 1),
                                    at(0, -2) + at(0, 2),
                                    (at(-1, -1) + at(-1, 1)) + (at(1, -1) + at(1, 1))};
      runs.set(index, demosaic(levels, sums, greens(index, y), in_red_row));
    }
  }

 private:
  static constexpr int kReach = 2;
  static constexpr int kRows = 1 + (2 * kReach);

  struct CachedRow {
    Point start{-1, -1};
    RunBuffer roots;
  };

  // Returns 1 in the lanes that are green photosites. The first lane is `index` pixels after an even column.
  HWY_INLINE Floats greens(int index, int y) const {
    return to_floats(hn::And(hn::Iota(IntTag(), index + (y & 1) + picture_.red.x + picture_.red.y), ints(1)));
  }

  // The square roots of a row's samples, starting kReach pixels before the run. Rows are cached, so the second row of a
  // pair computes only one new row.
  const float* roots_of(int x, int y, int count) {
    CachedRow& row = cache_.at(modulo(y, kRows + 1));
    float* roots = row.roots.at(0);
    if (std::exchange(row.start, {x, y}) == Point{x, y}) return roots;
    const Component& samples = picture_.components[0];
    const int from = mosaic_index(y, samples.height);
    read_run(samples, x, from, count, roots + kReach);
    for (const int index : {-2, -1, count, count + 1}) {
      roots[kReach + index] = read_value(samples, mosaic_index(x + index, samples.width), from);
    }
    const SensorLevels levels = levels_;
    const Floats own_gain(levels.gains[(y & 1) == picture_.red.y ? 0 : 2]);
    for (int index = 0; index < count + (2 * kReach); index += kLanes) {
      const Floats gain = blend(own_gain, Floats(levels.gains[1]), greens(index, y));
      store(mosaic_root(levels, decompand(decompanding_, load(roots + index)), gain), roots + index);
    }
    return roots;
  }

  const Picture& picture_;
  const Decompanding& decompanding_;
  SensorLevels levels_;
  std::array<CachedRow, kRows + 1> cache_;
};

// Calls `use(reader)` with the reader for this picture.
template <class Use>
HWY_INLINE void with_reader(const Picture& picture, const AnalysisPlan& plan, const Use& use) {
  if (picture.family == Family::kBayer) {
    MosaicReader reader(picture, plan);
    use(reader);
  } else {
    PixelReader reader(picture);
    use(reader);
  }
}

}  // namespace tonemap::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

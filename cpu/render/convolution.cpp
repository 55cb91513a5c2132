// Blur, sharpen and gradient, a row at a time: first down the columns, then along the row.
#include "cpu/stages.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/render/convolution.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include "cpu/io/rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tonemap::cpu::HWY_NAMESPACE {
namespace {

constexpr Taps kNoBlur{0, {1}};

class RowFilter {
 public:
  RowFilter(const FilterPass& pass, float* workspace)
      : pass_(pass),
        source_(pass.sources[0]),
        width_(source_.width),
        result_(workspace + kFilterMargin),
        luma_(result_ + filter_line_floats(width_)),
        first_(luma_ + filter_line_floats(width_)),
        second_(first_ + filter_line_floats(width_)) {}

  void filter_row(int y) {
    if (pass_.kind == FilterKind::kGradient) {
      combine_rows(kNoBlur, y, luma_);
      find_gradient(y);
      for (int index = 0; index < width_; index += kLanes) store(saturate(load(first_ + index)), first_ + index);
      for (int index = 0; index < pass_.target_count; ++index) write_run(pass_.targets.at(index), 0, y, width_, first_);
      return;
    }
    blur(y);
    if (pass_.kind == FilterKind::kBlur) {
      write_run(pass_.targets[0], 0, y, width_, result_);
    } else {
      sharpen(y);
    }
  }

 private:
  // The weighted sum of the luma rows around `y`, as values.
  void combine_rows(const Taps& taps, int y, float* line) const {
    struct Term {
      const std::uint8_t* row;
      float weight;
    };
    std::array<Term, std::size_t{3} * ((2 * kMaxRadius) + 1)> terms;  // NOLINT(*-member-init): filled below
    int count = 0;
    float constant = -source_.zero_code;
    for (int distance = -taps.radius; distance <= taps.radius; ++distance) {
      const float weight = taps.weights.at(std::abs(distance));
      const int row = border_index(pass_.border, y + distance, source_.height);
      if (row == kOutside) constant += weight * pass_.border_code;
      for (int plane = 0; row != kOutside && plane < pass_.source_count; ++plane) {
        terms.at(count++) = {pass_.sources.at(plane).row(row), weight * pass_.luma.at(plane)};
      }
    }
    for (std::ptrdiff_t x = 0; x < width_; x += kLanes) {
      Floats total(constant);
      for (int term = 0; term < count; ++term) {
        total = mul_add(to_floats(load_groups<std::uint16_t>(terms[term].row + (2 * x))), Floats(terms[term].weight),
                        total);
      }
      store(total * Floats(source_.value_per_code), line + x);
    }
  }

  // Blurs row `y` into result_. The unblurred row is also stored in luma_ if a later step needs it.
  void blur(int y) {
    const Taps& taps = pass_.across;
    combine_rows(pass_.down, y, first_);
    const float border_value = source_.value_of(pass_.border_code);
    for (int distance = 1; distance <= taps.radius; ++distance) {
      for (const int x : {-distance, width_ - 1 + distance}) {
        const int from = border_index(pass_.border, x, width_);
        first_[x] = from == kOutside ? border_value : first_[from];
      }
    }
    for (int x = 0; x < width_; x += kLanes) {
      Floats total = load(first_ + x) * Floats(taps.weights[0]);
      for (int distance = 1; distance <= taps.radius; ++distance) {
        total =
            mul_add(load(first_ + x - distance) + load(first_ + x + distance), Floats(taps.weights[distance]), total);
      }
      store(total, result_ + x);
    }
    if (pass_.kind == FilterKind::kSharpen || pass_.border == Border::kNone) combine_rows(kNoBlur, y, luma_);
    for (int x = 0; pass_.border == Border::kNone && x < width_; ++x) {
      if (pass_.skips(x, y)) result_[x] = luma_[x];
    }
  }

  // Computes the gradient magnitude of row `y` from luma_, and stores it in first_.
  void find_gradient(int y) {
    const Difference down = difference_at(y, source_.height);
    combine_rows(kNoBlur, down.before, first_);
    combine_rows(kNoBlur, down.after, second_);
    // Extending the row in a straight line makes the central difference at its ends the one-sided one.
    const int inwards = width_ > 1 ? 1 : 0;
    luma_[-1] = (2 * luma_[0]) - luma_[inwards];
    luma_[width_] = (2 * luma_[width_ - 1]) - luma_[width_ - 1 - inwards];
    for (int x = 0; x < width_; x += kLanes) {
      store(magnitude((load(luma_ + x + 1) - load(luma_ + x - 1)) * Floats(0.5F),
                      (load(second_ + x) - load(first_ + x)) * Floats(down.scale)),
            first_ + x);
    }
  }

  void sharpen(int y) {
    const bool has_threshold = pass_.inverse_threshold > 0;
    if (has_threshold) find_gradient(y);
    for (int x = 0; x < width_; x += kLanes) {
      const Floats change = (load(luma_ + x) - load(result_ + x)) * Floats(pass_.amount);
      store(has_threshold ? change * edge_share(pass_.inverse_threshold, load(first_ + x)) : change, result_ + x);
    }
    for (int plane = 0; plane < pass_.target_count; ++plane) {
      read_run(pass_.sources.at(plane), 0, y, width_, first_);
      for (int x = 0; x < width_; x += kLanes) store(sharpened(load(first_ + x), load(result_ + x)), first_ + x);
      write_run(pass_.targets.at(plane), 0, y, width_, first_);
    }
  }

  const FilterPass& pass_;
  const Component& source_;
  int width_;
  float* result_;
  float* luma_;
  float* first_;
  float* second_;
};

void filter_rows(const FilterPass& pass, Rows rows, float* workspace) {
  RowFilter filter(pass, workspace);
  for (int y = rows.begin; y < rows.end; ++y) filter.filter_row(y);
}

}  // namespace
}  // namespace tonemap::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tonemap::cpu {

HWY_EXPORT(filter_rows);

void filter(const FilterPass& pass, Rows rows, float* workspace) {
  HWY_DYNAMIC_DISPATCH(filter_rows)(pass, rows, workspace);
}

}  // namespace tonemap::cpu
#endif

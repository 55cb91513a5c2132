// Resamples codes, four rows at a time: first down the columns, and then along the rows.
#include <algorithm>
#include <array>

#include "cpu/stages.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/render/resample.cpp"
#include <hwy/foreach_target.h>

// Must follow foreach_target.h.
#include "cpu/io/rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tonemap::cpu::HWY_NAMESPACE {
namespace {

class RowResampler {
 public:
  RowResampler(const CodeResampling& plan, const CodeTaps& taps, float* workspace)
      : plan_(plan), taps_(taps), workspace_(workspace) {}

  // Draws kRows rows of each component, from row `top` of that component. Alpha comes first, as it weighs the others.
  void draw(int top) {
    const PlaneResampling* filtered = nullptr;
    for (const int index : {3, 0, 1, 2}) {
      const PlaneResampling& plane = plan_.planes.at(index);
      if (top >= plane.target.height) continue;
      const Lines results = lines(index == 3 ? kAlphaResults : kResults);
      const bool is_weighted = plan_.has_alpha && index < 3;
      if (plane.source.plane == nullptr) {
        for (float* line : results) std::fill_n(line, plane.target.width, 1.0F);
      } else {
        const bool in_words = !is_weighted && has_plain_words(plane.source);
        const bool shares_words = in_words && filtered != nullptr && filtered->source.plane == plane.source.plane &&
                                  filtered->down == plane.down;
        if (!shares_words) {
          filter_down(plane.source, taps_.of(index).down, {top, plane.target.height}, in_words, is_weighted);
        }
        filtered = in_words ? &plane : nullptr;
        filter_along(plane, taps_.of(index).across, in_words, results);
      }
      for (int row = 0; row < std::min(kRows, plane.target.height - top); ++row) {
        if (is_weighted) unweigh(results.at(row), lines(kAlphaResults).at(row), plane.target.width);
        write_run(plane.target, 0, top + row, plane.target.width, results.at(row));
      }
    }
  }

 private:
  static constexpr int kRows = CodeTaps::kRows;
  enum Use : std::uint8_t { kInputs, kSums, kInterleaved, kResults, kAlphaResults };
  using Lines = std::array<float*, kRows>;
  using RowWeights = std::array<std::array<float, kRows>, kRows>;  // by output, and then by input

  // Such a plane is filtered down as it lies in memory, with all its components at once.
  static bool has_plain_words(const Component& source) {
    return source.storage == Storage::kU8 || source.storage == Storage::kU16;
  }

  Lines lines(Use use) const {
    Lines found{};
    for (int row = 0; row < kRows; ++row) found.at(row) = workspace_ + (((use * kRows) + row) * taps_.floats_per_line);
    return found;
  }

  // The words of a row up to the last of any component that shares the plane.
  int words_of(const Component& source) const {
    int last_byte = 0;
    for (const PlaneResampling& other : plan_.planes) {
      if (other.source.plane != source.plane) continue;
      last_byte = std::max(last_byte, other.source.offset + ((other.source.width - 1) * other.source.step));
    }
    return (last_byte / word_bytes(source.storage)) + 1;
  }

  // Adds kRows inputs to kRows sums, from `begin` in whole vectors. `input(row, x)` loads a vector.
  HWY_INLINE void add_rows(const RowWeights& own_weights, int begin, int end, bool starts, const auto& input) const {
    const Lines sums = lines(kSums);
    const RowWeights weights = own_weights;  // a copy, which the stores cannot alias
    for (int x = begin; x < end; x += kLanes) {
      const std::array values{input(0, x), input(1, x), input(2, x), input(3, x)};
#pragma GCC unroll 4
      for (int output = 0; output < kRows; ++output) {
        Floats sum = starts ? Floats(0.0F) : load(sums[output] + x);
#pragma GCC unroll 4
        for (int row = 0; row < kRows; ++row) sum = mul_add(values[row], Floats(weights[output][row]), sum);
        store(sum, sums[output] + x);
      }
    }
  }

  template <class Word>
  void add_words(const Component& source, const std::array<int, kRows>& rows, const RowWeights& weights, int words,
                 bool starts) const {
    std::array<const std::uint8_t*, kRows> first{};
    std::ranges::transform(rows, first.begin(), [&](int y) { return source.row(y); });
    const std::uint32_t mask = source.max_code << source.shift_bits;
    const std::ptrdiff_t ahead_bytes = prefetch_distance_bytes(source, rows.back(), kRows);
    const int whole = words / kLanes * kLanes;
    add_rows(weights, 0, whole, starts, [&](int row, int x) HWY_ATTR {
      const std::uint8_t* address = first[row] + (x * sizeof(Word));
      hwy::Prefetch(address + ahead_bytes);
      const Ints own = load_groups<Word>(address);
      return to_floats(sizeof(Word) == 1 ? own : hn::And(own, ints(static_cast<std::int32_t>(mask))));
    });
    // A vector of the last words would reach past the row.
    std::array<std::array<float, kLanes>, kRows> rest{};
    for (int row = 0; row < kRows; ++row) {
      for (int x = whole; x < words; ++x) {
        rest[row][x - whole] = static_cast<float>(load_word<Word>(first[row] + (x * sizeof(Word))) & mask);
      }
    }
    add_rows(weights, whole, words, starts, [&](int row, int /*x*/) HWY_ATTR { return load(rest[row].data()); });
  }

  void add_values(const Component& source, const std::array<int, kRows>& rows, const RowWeights& weights,
                  bool is_weighted, bool starts) const {
    const Lines inputs = lines(kInputs);
    float* alpha = lines(kResults)[0];
    for (int row = 0; row < kRows; ++row) {
      read_run(source, 0, rows[row], source.width, inputs[row]);
      if (!is_weighted) continue;
      read_run(plan_.planes[3].source, 0, rows[row], source.width, alpha);
      for (int x = 0; x < source.width; ++x) inputs[row][x] *= alpha[x] + kLeastAlphaWeight;
    }
    add_rows(weights, 0, source.width, starts, [&](int row, int x) HWY_ATTR { return load(inputs[row] + x); });
  }

  // Leaves the first kRows of `outputs` interleaved, so that a tap along the rows is one multiply-add for all of them.
  void filter_down(const Component& source, const AxisTaps<CodeAxis>& taps, Span outputs, bool in_words,
                   bool is_weighted) const {
    const auto output_of = [&](int row) { return std::min(outputs.begin + row, outputs.end - 1); };
    const Span inputs{taps.inputs(outputs.begin).begin, taps.inputs(output_of(kRows - 1)).end};
    const int length = in_words ? words_of(source) : source.width;
    for (int y = inputs.begin; y < inputs.end; y += kRows) {
      std::array<int, kRows> rows{};
      RowWeights weights{};
      for (int row = 0; row < kRows; ++row) {
        rows[row] = std::min(y + row, inputs.end - 1);
        for (int output = 0; output < kRows; ++output) weights[output][row] = taps.weight(y + row, output_of(output));
      }
      if (!in_words) {
        add_values(source, rows, weights, is_weighted, y == inputs.begin);
      } else if (source.storage == Storage::kU8) {
        add_words<std::uint8_t>(source, rows, weights, length, y == inputs.begin);
      } else {
        add_words<std::uint16_t>(source, rows, weights, length, y == inputs.begin);
      }
    }
    const Lines sums = lines(kSums);
    float* interleaved = lines(kInterleaved)[0];
    for (std::ptrdiff_t x = 0; x < length; x += kLanes) {
      hn::StoreInterleaved4(load(sums[0] + x).raw, load(sums[1] + x).raw, load(sums[2] + x).raw, load(sums[3] + x).raw,
                            FloatTag(), interleaved + (kRows * x));
    }
  }

  void filter_along(const PlaneResampling& plane, const AxisTaps<CodeAxis>& taps, bool in_words,
                    const Lines& results) const {
    constexpr int kAtOnce = 4;  // outputs whose chains of additions overlap
    const hn::CappedTag<float, kRows> tag;
    const Component& source = plane.source;
    const int bytes = word_bytes(source.storage);
    const float* first = lines(kInterleaved)[0] + (in_words ? kRows * source.offset / bytes : 0);
    const std::ptrdiff_t step = in_words ? kRows * source.step / bytes : kRows;
    const int width = plane.target.width;
    const int count = taps.count();
    float* quads = lines(kInputs)[0];
    for (int x = 0; x < width; x += kAtOnce) {
      std::array<const float*, kAtOnce> inputs{};
      std::array<const float*, kAtOnce> weights{};
      for (int own = 0; own < kAtOnce; ++own) {
        inputs[own] = first + (step * taps.inputs(std::min(x + own, width - 1)).begin);
        weights[own] = taps.weights(std::min(x + own, width - 1));
      }
      for (std::size_t row = 0; row < kRows; row += hn::Lanes(tag)) {
        std::array totals{hn::Zero(tag), hn::Zero(tag), hn::Zero(tag), hn::Zero(tag)};
        for (int tap = 0; tap < count; ++tap) {
#pragma GCC unroll 4
          for (int own = 0; own < kAtOnce; ++own) {
            totals[own] = hn::MulAdd(hn::LoadU(tag, inputs[own] + (tap * step) + row), hn::Set(tag, weights[own][tap]),
                                     totals[own]);
          }
        }
        for (std::ptrdiff_t own = 0; own < kAtOnce; ++own) {
          hn::StoreU(totals[own], tag, quads + (kRows * (x + own)) + row);
        }
      }
    }
    const Floats scale(in_words ? source.value_per_code / static_cast<float>(1 << source.shift_bits) : 1);
    const Floats black(in_words ? source.value_of(0) : 0);
    for (std::ptrdiff_t x = 0; x < width; x += kLanes) {
      std::array rows{black, black, black, black};
      hn::LoadInterleaved4(FloatTag(), quads + (kRows * x), rows[0].raw, rows[1].raw, rows[2].raw, rows[3].raw);
      for (int row = 0; row < kRows; ++row) store(mul_add(rows[row], scale, black), results[row] + x);
    }
  }

  static void unweigh(float* values, const float* alpha, int width) {
    for (int x = 0; x < width; ++x) values[x] = without_alpha_weight(values[x], alpha[x]);
  }

  const CodeResampling& plan_;
  const CodeTaps& taps_;
  float* workspace_;
};

void resample_rows(const CodeResampling& plan, const CodeTaps& taps, Rows rows, float* workspace) {
  RowResampler resampler(plan, taps, workspace);
  for (int top = rows.begin; top < rows.end; top += CodeTaps::kRows) resampler.draw(top);
}

}  // namespace
}  // namespace tonemap::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tonemap::cpu {

HWY_EXPORT(resample_rows);

void resample(const CodeResampling& plan, const CodeTaps& taps, Rows rows, float* workspace) {
  HWY_DYNAMIC_DISPATCH(resample_rows)(plan, taps, rows, workspace);
}

}  // namespace tonemap::cpu
#endif

// Reads all probes in one pass, so that a pixel is decoded once however many of them cover it.
#include <numeric>
#include <span>

#include "cpu/stages.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/analysis/probes.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include "cpu/io/gather-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tonemap::cpu::HWY_NAMESPACE {
namespace {

using ProbeTotals = std::array<double, kProbeParts>;

// Prefix sums over the columns of a rectangle that is at most one run wide.
class ColumnSums {
 public:
  void sum(const InspectParams& params, const SensorLevels& levels, const TransferTable* transfer, const Rect& area) {
    left_ = area.x;
    std::iota(columns_.begin(), columns_.begin() + area.width, area.x);
    for (int index = 0; index < area.width; ++index) {
      shown_columns_[index] = params.output_pixel(area.x + index, area.y).x;
    }
    for (RunBuffer& part : parts_) std::fill_n(part.at(0), area.width + kLanes, 0.0F);
    for (int y = area.y; y < area.bottom(); ++y) {
      gather_pixels(params.input, y, 2, columns_, area.width, input_);
      gather_pixels(params.output, params.output_pixel(area.x, y).y, 2, shown_columns_, area.width, output_);
      for (int index = 0; index < area.width; index += kLanes) {
        const Triple<Floats> light = decode_sample(params.decode, levels, transfer, input_.get(index));
        Triple<Floats> rgb = output_.get(index);
        if (params.output.family != Family::kRgb) rgb = yuv_to_rgb(params.output_matrix, rgb);
        const std::array terms{rgb.first, rgb.second, rgb.third, level_of(params.decode, light)};
        for (int part = 0; part < kProbeParts; ++part) {
          store(load(parts_[part].at(index)) + terms[part], parts_[part].at(index));
        }
      }
    }
    for (int index = 0; index < area.width; ++index) {
      for (int part = 0; part < kProbeParts; ++part) {
        before_[index + 1][part] = before_[index][part] + *parts_[part].at(index);
      }
    }
  }

  void add_columns(int begin, int end, ProbeTotals& totals) const {
    for (int part = 0; part < kProbeParts; ++part) {
      totals[part] += before_[end - left_][part] - before_[begin - left_][part];
    }
  }

 private:
  RunBuffers input_;
  RunBuffers output_;
  std::array<RunBuffer, kProbeParts> parts_;
  std::array<ProbeTotals, kRunPixels + 1> before_{};
  Columns columns_{};
  Columns shown_columns_{};
  int left_ = 0;
};

// The first row below `top` at which a square starts or ends.
int next_edge(std::span<const Rect> squares, int top, int height) {
  int edge = height;
  for (const Rect& square : squares) {
    if (square.bottom() > top) edge = std::min(edge, square.y > top ? square.y : square.bottom());
  }
  return edge;
}

void read_all_probes(const InspectParams& params, const SensorLevels& levels, const TransferTable* transfer,
                     Report& report) {
  const int width = params.input.width();
  const int height = params.input.height();
  std::array<Rect, kMaxProbes> all_squares{};
  const auto squares = std::span(all_squares).first(params.probes.count);
  for (int probe = 0; probe < params.probes.count; ++probe) squares[probe] = probe_square(params, probe);

  std::array<ProbeTotals, kMaxProbes> totals{};
  ColumnSums sums;
  for (int top = 0, bottom = 0; top < height; top = bottom) {
    bottom = next_edge(squares, top, height);
    for (int x = 0; x < width; x += kRunPixels) {
      // Calls `visit(probe, begin, end)` with the columns of each square that lie in this run of this band.
      const auto for_spans = [&](const auto& visit) {
        for (int probe = 0; const Rect& square : squares) {
          const int begin = std::max(square.x, x);
          const int end = std::min(square.right(), x + kRunPixels);
          if (begin < end && square.contains(begin, top)) visit(probe, begin, end);
          ++probe;
        }
      };
      int left = width;
      int right = 0;
      for_spans([&](int /*probe*/, int begin, int end) {
        left = std::min(left, begin);
        right = std::max(right, end);
      });
      if (left >= right) continue;
      sums.sum(params, levels, transfer, {left, top, right - left, bottom - top});
      for_spans([&](int probe, int begin, int end) { sums.add_columns(begin, end, totals[probe]); });
    }
  }
  for (int probe = 0; probe < params.probes.count; ++probe) {
    report.probes[probe] = reading_of(totals[probe], squares[probe]);
  }
}

}  // namespace
}  // namespace tonemap::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tonemap::cpu {

HWY_EXPORT(read_all_probes);

void read_probes(const InspectParams& params, const SensorLevels& levels, const TransferTable* transfer,
                 Report& report) {
  HWY_DYNAMIC_DISPATCH(read_all_probes)(params, levels, transfer, report);
}

}  // namespace tonemap::cpu
#endif

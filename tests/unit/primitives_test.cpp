#include "tests/unit/primitives.h"

#include <numeric>

#include "cpu/stages.h"
#include "tests/reference/histogram.h"
#include "tests/support/backends.h"
#if TONEMAP_HAS_CUDA
#include "tests/support/gpu/device.h"
#endif

namespace test::primitives_test {
namespace {

TEST_BOTH_ENGINES(Histogram);

Primitives run(const std::string& backend, const std::vector<float>& values, int bins) {
  Primitives result{};
  if (backend == "cuda") {
#if TONEMAP_HAS_CUDA
    const CurrentContext current(Device::lasting().context());
    result = primitives_on_device(values, bins);
#endif
    return result;
  }
  tonemap::EqualizeHistogram histogram{};
  tonemap::cpu::add_to_histogram(values, nullptr, histogram);
  result.extremes = histogram.stops;
  const tonemap::BinRange range = tonemap::bin_range(histogram.stops, bins);
  tonemap::cpu::add_to_histogram(values, &range, histogram);
  tonemap::SerialTeam team;
  tonemap::ToneTables tables{};
  tonemap::SceneScratch scratch{};
  tonemap::scan_bins(team, bins, histogram, tables, result.summary, scratch);
  return result;
}

TEST_P(Histogram, TheTextbookExample) {
  const auto [extremes, summary] = run(GetParam(), {2, 4, 3, 3, 1, 7, 4, 5, 7, 0, 9, 4, 3, 2}, 3);
  EXPECT_EQ(extremes.low(), 0);
  EXPECT_EQ(extremes.high(), 9);
  const std::array<unsigned, 3> counts{4, 7, 3};
  const std::array<float, 3> exclusive{0, 4, 11};
  const std::array<float, 3> inclusive{4, 11, 14};
  for (int bin = 0; bin < 3; ++bin) {
    EXPECT_EQ(summary.histogram[bin], counts[bin]);
    EXPECT_FLOAT_EQ(summary.curve[bin] * 11, exclusive[bin]);
    EXPECT_FLOAT_EQ((summary.curve[bin] * 11) + static_cast<float>(summary.histogram[bin]), inclusive[bin]);
  }
}

TEST_P(Histogram, AnyCountOfValuesInAnyCountOfBins) {
  for (const auto& [count, bins] :
       {std::pair{1, 2}, {2, 4096}, {31, 3}, {1025, 1023}, {70001, 4096}, {70001, 2}, {33177600, 1000}}) {
    // Inside their bins, where single precision cannot tip them over an edge; and the two ends.
    std::vector<float> values(count);
    unsigned state = count;
    for (float& value : values) {
      value = ((static_cast<float>(((state = (state * 1664525U) + 1013904223U) >> 12U) % bins) + 0.5F) / 8) - 300;
    }
    values.front() = (static_cast<float>(bins) / 8) - 300;
    values.back() = -300;
    const reference::Histogram wanted(values, bins);
    const auto [extremes, summary] = run(GetParam(), values, bins);
    EXPECT_EQ(extremes.low(), wanted.low);
    EXPECT_EQ(extremes.high(), wanted.high);
    EXPECT_EQ(std::vector(summary.histogram.begin(), summary.histogram.begin() + bins), wanted.counts)
        << count << " in " << bins;
    EXPECT_EQ(std::reduce(summary.histogram.begin(), summary.histogram.begin() + bins), count);
    EXPECT_GT(summary.histogram[count == 1 ? 0 : bins - 1], 0U);
    for (int bin = 0; bin < bins; ++bin) ASSERT_NEAR(summary.curve[bin], wanted.level(bin), 1e-6);
  }
}

}  // namespace
}  // namespace test::primitives_test

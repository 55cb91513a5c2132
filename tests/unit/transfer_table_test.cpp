// The CPU's polynomials for a transfer. Only AVX-512 uses them, so the engine tests may never reach them.
#include <gtest/gtest.h>

#include <bit>

#include "cpu/tables.h"
#include "tests/support/direct.h"

namespace test::transfer_table_test {
namespace {

using tonemap::cpu::TransferTable;

float light_at(const TransferTable& table, float position) {
  const float key = (position * table.signal_per_position) + TransferTable::kLeastKey;
  const unsigned place = (std::bit_cast<unsigned>(key) >> 23U) % TransferTable::kOctaves;
  float root = 0;
  for (int power = TransferTable::kTerms - 1; power >= 0; --power) root = (root * position) + table.terms[power][place];
  return root * root * root * root;
}

TEST(TransferTable, IsWithinAQuarterOfA10BitCodeOfEveryTransfer) {
  constexpr double kTolerance = 0.25 / 1023;
  constexpr int kSteps = 1 << 16;
  for (const std::string range : {"1", "2"}) {
    for (int transfer = GST_VIDEO_TRANSFER_GAMMA18; transfer <= GST_VIDEO_TRANSFER_BT601; ++transfer) {
      if (transfer == GST_VIDEO_TRANSFER_LOG100 || transfer == GST_VIDEO_TRANSFER_LOG316) continue;  // refused
      const Video input{"I420_10LE", 64, 64, range + ":3:" + std::to_string(transfer) + ":1"};
      const tonemap::StreamPlan stream(config_of(input, input.as("I420")));
      const TransferTable table(stream);
      for (int step = 0; step <= kSteps; ++step) {
        const float position = static_cast<float>(step) / kSteps;
        const float light = light_at(table, position);
        ASSERT_GE(light, stream.transfer_light(std::max(position - kTolerance, 0.0)))
            << input.colorimetry << " at " << position;
        ASSERT_LE(light, stream.transfer_light(position + kTolerance)) << input.colorimetry << " at " << position;
      }
    }
  }
}

}  // namespace
}  // namespace test::transfer_table_test

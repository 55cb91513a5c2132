// Any bytes as an access unit, and as RPUs under a good CRC. What is accepted must give light that is in range.
#include <cstdlib>
#include <stdexcept>

#include "core/format/rpu.h"
#include "core/pixel/dolby_plan.h"
#include "core/pixel/lanes.h"
#include "tests/support/rpu_writer.h"

namespace {

void try_parsing(tonemap::RpuParser& parser, tonemap::ByteSpan rpu) {
  std::optional<tonemap::DolbyMetadata> metadata;
  try {
    metadata = parser.parse(rpu);
  } catch (const std::runtime_error&) {
    return;
  }
  if (!metadata) return;
  static tonemap::DolbyTables tables;
  tonemap::fill_dolby_tables(metadata->curves, tables);
  const tonemap::DolbyParams params = tonemap::plan_dolby(*metadata, &tables);
  for (const float value : {0.0F, 0.3F, 1.0F}) {
    const auto [red, green, blue] = tonemap::lanes::dolby_light(
        params, tonemap::lanes::dolby_signal(params, tonemap::lanes::Triple<float>{value, 1 - value, value}, true));
    if (!(red + green + blue >= 0 && red + green + blue <= 3)) std::abort();
  }
}

}  // namespace

// NOLINTNEXTLINE(*-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  tonemap::RpuParser parser;
  for (int length_bytes = 0; length_bytes <= 4; ++length_bytes) {
    if (const auto rpu = tonemap::find_color_units({data, size}, length_bytes).rpu) try_parsing(parser, *rpu);
  }
  // Chance finds no good CRC and few good headers, so the bytes are also changes to a good RPU. It comes first, to be
  // referred to.
  static const test::Bytes good = test::Rpu{test::drawn_dolby(3, true)}.payload();
  if (size % 8 == 0) try_parsing(parser, test::sealed(good));
  test::Bytes changed(data, data + size);
  try_parsing(parser, test::sealed(changed));
  changed.resize(std::max(size, good.size()));
  for (std::size_t index = 0; index < good.size(); ++index) changed[index] ^= good[index];
  try_parsing(parser, test::sealed(changed));
  return 0;
}

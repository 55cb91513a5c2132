// Writes Dolby Vision RPUs, and the HEVC access units that carry them.
#pragma once

#include "tests/reference/dolby.h"
#include "tests/support/buffers.h"

namespace test {

struct Rpu {
  reference::Dolby content;
  unsigned profile = 0;  // as the RPU numbers them: 0 is profile 5, and 1 is profile 8
  unsigned fraction_bits = 23;
  unsigned curve_id = 0;
  bool reuses_curves = false;
  bool reuses_color = false;
  bool has_residual = false;

  // What lies between the prefix and the CRC.
  Bytes payload() const;
  Bytes bytes() const;
};

// With the prefix, the CRC, the terminator and emulation prevention.
Bytes sealed(Bytes payload);

// Each unit follows its length in `length_bytes`, or for 0 a start code.
Bytes nal_unit(int type, const Bytes& body, int length_bytes = 0);
inline constexpr int kRpuNalType = 62;

// Curves of several pieces, as an encoder makes them. Each seed gives others.
reference::Dolby drawn_dolby(unsigned seed, bool with_mmr);

}  // namespace test

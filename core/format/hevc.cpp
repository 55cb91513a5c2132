#include "core/format/hevc.h"

#include <algorithm>
#include <array>

namespace tonemap {
namespace {

constexpr int kPrefixSeiNalType = 39;
constexpr int kRpuNalType = 62;
constexpr std::size_t kNalHeaderBytes = 2;
constexpr std::size_t kAlternativeTransferSei = 147;

bool has_type(ByteSpan unit, int type) { return unit.size() >= kNalHeaderBytes && (unit[0] >> 1U) == type; }

// Removes the next NAL unit from the front of `rest` and returns it. A truncated unit extends to the end of `rest`.
ByteSpan take_unit(ByteSpan& rest, std::size_t length_bytes) {
  constexpr std::array<std::uint8_t, 3> kStartCode{0, 0, 1};
  std::size_t length = 0;
  if (length_bytes == 0) {
    rest = {std::ranges::search(rest, kStartCode).end(), rest.end()};
    length = std::ranges::search(rest, kStartCode).begin() - rest.begin();
  } else {
    const ByteSpan prefix = rest.first(std::min(length_bytes, rest.size()));
    for (const std::uint8_t byte : prefix) length = (length << 8U) | byte;
    rest = rest.subspan(prefix.size());
  }
  const ByteSpan unit = rest.first(std::min(length, rest.size()));
  rest = rest.subspan(unit.size());
  return unit;
}

// Removes the type or the size of an SEI message from the front of `rest`. It is a sum of bytes, all but the last 255.
std::size_t take_sei_number(ByteSpan& rest) {
  std::size_t sum = 0;
  for (std::uint8_t byte = 0xFF; byte == 0xFF && !rest.empty(); rest = rest.subspan(1)) sum += byte = rest.front();
  return sum;
}

std::optional<int> preferred_transfer_in(ByteSpan messages) {
  while (!messages.empty()) {
    const std::size_t type = take_sei_number(messages);
    const std::size_t size = take_sei_number(messages);
    if (type == kAlternativeTransferSei && size > 0 && !messages.empty()) return messages.front();
    messages = messages.subspan(std::min(size, messages.size()));
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::uint8_t> unescaped(ByteSpan escaped) {
  std::vector<std::uint8_t> bytes;
  bytes.reserve(escaped.size());
  int zeros = 0;
  for (const std::uint8_t byte : escaped) {
    if (zeros < 2 || byte != 3) bytes.push_back(byte);
    zeros = byte == 0 ? zeros + 1 : 0;
  }
  return bytes;
}

ByteSpan without_rpu_header(ByteSpan rpu) { return has_type(rpu, kRpuNalType) ? rpu.subspan(kNalHeaderBytes) : rpu; }

ColorUnits find_color_units(ByteSpan access_unit, int length_bytes) {
  ColorUnits found;
  while (!access_unit.empty() && !found.rpu) {
    const ByteSpan unit = take_unit(access_unit, length_bytes);
    if (has_type(unit, kRpuNalType)) found.rpu = unit.subspan(kNalHeaderBytes);
    if (has_type(unit, kPrefixSeiNalType) && !found.preferred_transfer) {
      found.preferred_transfer = preferred_transfer_in(unescaped(unit.subspan(kNalHeaderBytes)));
    }
  }
  return found;
}

}  // namespace tonemap

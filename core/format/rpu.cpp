#include "core/format/rpu.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>
#include <vector>

namespace tonemap {
namespace {

constexpr std::size_t kMostRpuBytes = 1 << 16;  // real ones have a few hundred
constexpr std::uint8_t kPrefix = 0x19;
constexpr std::uint8_t kTerminator = 0x80;
constexpr std::size_t kCrcBytes = 4;
constexpr double kMostCoefficient = 1 << 16;

void require(bool holds, const char* fault) {
  if (!holds) throw std::runtime_error(fault);
}

// CRC-32/MPEG-2.
std::uint32_t checksum(ByteSpan bytes) {
  std::uint32_t crc = 0xFFFFFFFF;
  for (const std::uint8_t byte : bytes) {
    crc ^= std::uint32_t{byte} << 24U;
    for (int bit = 0; bit < 8; ++bit) crc = (crc << 1U) ^ ((crc >> 31U) * 0x04C11DB7U);
  }
  return crc;
}

// Checks the prefix and the CRC, and returns the bytes between them with emulation prevention bytes removed.
std::vector<std::uint8_t> checked_payload(ByteSpan escaped) {
  require(escaped.size() <= kMostRpuBytes, "it is too long");
  require(!escaped.empty() && escaped[0] == kPrefix, "it has the wrong prefix");
  std::vector<std::uint8_t> bytes = unescaped(escaped.subspan(1));
  while (!bytes.empty() && bytes.back() == 0) bytes.pop_back();
  require(bytes.size() > kCrcBytes && bytes.back() == kTerminator, "it is cut short");
  bytes.pop_back();
  require(checksum(bytes) == 0, "its CRC is wrong");
  bytes.resize(bytes.size() - kCrcBytes);
  return bytes;
}

class Bits {
 public:
  explicit Bits(ByteSpan bytes) : bytes_(bytes) {}

  // Reads `count` bits, at most 32.
  std::uint32_t take(unsigned count) {
    require(position_bits_ + count <= 8 * bytes_.size(), "it is cut short");
    std::uint32_t value = 0;
    for (; count > 0; --count, ++position_bits_) {
      value = (value << 1U) | ((bytes_[position_bits_ / 8] >> (7 - (position_bits_ % 8))) & 1U);
    }
    return value;
  }

  bool flag() { return take(1) != 0; }
  double signed_16() { return static_cast<std::int16_t>(take(16)); }

  // Reads an unsigned Exp-Golomb number, ue(v).
  std::uint32_t number(std::uint32_t most = UINT32_MAX) {
    unsigned zeros = 0;
    while (!flag()) require(++zeros < 32, "a number is too long");
    const std::uint32_t value = (1U << zeros) - 1 + take(zeros);
    require(value <= most, "a count is out of range");
    return value;
  }

  void skip_numbers(int count) {
    for (int index = 0; index < count; ++index) number();
  }

  float coefficient(unsigned fraction_bits) {
    const std::uint32_t code = number();
    const double whole = (code & 1U) != 0 ? (code + 1.0) / 2 : code / -2.0;
    require(std::abs(whole) <= kMostCoefficient, "a coefficient is out of range");
    return static_cast<float>(whole + std::ldexp(take(fraction_bits), -static_cast<int>(fraction_bits)));
  }

 private:
  ByteSpan bytes_;
  std::size_t position_bits_ = 0;
};

struct Header {
  DolbyProfile profile;
  unsigned fraction_bits;
  unsigned sample_bits;
  unsigned residual_bits;
  bool is_compressed;
  bool has_residual;
  bool has_color;
  bool reuses_curves;
  std::uint32_t curve_id;
};

// Reads the RPU's header. Returns nothing for a profile other than 5 and 8.
std::optional<Header> read_header(Bits& bits) {
  constexpr const char* kUnknown = "it is of an unknown kind";
  require(bits.take(6) == 2 && (bits.take(11) & 0x700U) == 0, kUnknown);
  const std::uint32_t rpu_profile = bits.take(4);  // 0 is profile 5, and 1 is profile 4, 7 or 8
  if (rpu_profile > 1) return std::nullopt;
  bits.take(4);
  require(bits.flag(), "it has no sequence information");
  bits.take(1);
  require(bits.take(2) == 0, "its coefficients are not fixed-point");
  Header header{.profile = rpu_profile == 0 ? DolbyProfile::k5 : DolbyProfile::k8, .fraction_bits = bits.number(32)};
  require(header.fraction_bits >= 13, kUnknown);
  bits.take(2);
  const bool is_full_range = bits.flag();
  if (header.profile == DolbyProfile::k5 && !is_full_range) return std::nullopt;
  header.sample_bits = 8 + bits.number(8);
  header.residual_bits = 8 + (bits.number() & 0xFFU);
  require(header.residual_bits <= 16, kUnknown);
  bits.number();
  bits.take(1);
  const std::uint32_t compression = bits.take(3);
  require(compression <= 1, kUnknown);
  header.is_compressed = compression == 1;
  bits.take(1);
  header.has_residual = !bits.flag();
  if (header.profile == DolbyProfile::k8 && header.has_residual) return std::nullopt;
  header.has_color = bits.flag();
  header.reuses_curves = bits.flag();
  header.curve_id = bits.number(15);
  return header;
}

void read_pivots(Bits& bits, const Header& header, DolbyCurve& curve) {
  const std::uint32_t top = (1U << header.sample_bits) - 1;
  curve.piece_count = 1 + static_cast<int>(bits.number(kMaxDolbyPieces - 1));
  std::uint32_t code = 0;
  for (float& pivot : std::span(curve.pivots).first(curve.piece_count + 1)) {
    code += bits.take(header.sample_bits);
    require(code <= top, "a pivot is out of range");
    pivot = static_cast<float>(code) / static_cast<float>(top);
  }
}

// Reads one piece of a reshaping curve. Returns true if it uses MMR, and false if it is a polynomial.
bool read_piece(Bits& bits, const Header& header, unsigned component, DolbyPiece& piece) {
  const bool is_mmr = bits.number(1) == 1;
  const std::uint32_t orders = 1 + (is_mmr ? bits.take(2) : bits.number(1));
  require(orders <= kMmrOrders, "a count is out of range");
  if (!is_mmr && orders == 1) require(!bits.flag(), "it interpolates between pivots");
  piece.coefficients[0][0] = bits.coefficient(header.fraction_bits);
  constexpr std::array kMmrTermOrder{1U, 2U, 4U, 3U, 5U, 6U, 7U};  // y, u, v, yu, yv, uv, yuv
  const std::array own{1U << component};
  for (std::uint32_t order = 0; order < orders; ++order) {
    for (const unsigned term : is_mmr ? std::span<const unsigned>(kMmrTermOrder) : own) {
      piece.coefficients.at(term).at(order) = bits.coefficient(header.fraction_bits);
    }
  }
  return is_mmr;
}

DolbyCurves read_curves(Bits& bits, const Header& header) {
  DolbyCurves curves;
  bits.skip_numbers(2);
  for (DolbyCurve& curve : curves) read_pivots(bits, header, curve);
  if (header.has_residual) {
    for (const unsigned count : {3U, header.sample_bits, header.sample_bits}) bits.take(count);
  }
  bits.skip_numbers(2);
  for (unsigned component = 0; component < 3; ++component) {
    DolbyCurve& curve = curves.at(component);
    for (DolbyPiece& piece : std::span(curve.pieces).first(curve.piece_count)) {
      curve.has_mmr = read_piece(bits, header, component, piece) || curve.has_mmr;
    }
  }
  for (int component = 0; header.has_residual && component < 3; ++component) {
    bits.take(header.residual_bits);
    for (int parameter = 0; parameter < 3; ++parameter) {
      bits.number();
      bits.take(header.fraction_bits);
    }
  }
  return curves;
}

// Whether the curves change nothing, as in most streams of profile 8.1, whose base layer is already the graded picture.
bool is_identity(const DolbyCurves& curves) {
  for (unsigned component = 0; component < 3; ++component) {
    DolbyPiece identity;
    identity.coefficients.at(1U << component)[0] = 1;
    const DolbyCurve& curve = curves.at(component);
    if (curve.piece_count != 1 || curve.pieces[0] != identity) return false;
  }
  return true;
}

Matrix3 read_matrix(Bits& bits, double denominator) {
  Matrix3 matrix{};
  for (Vector3& row : matrix) {
    for (double& entry : row) entry = bits.signed_16() / denominator;
  }
  return matrix;
}

// Reads the colour matrices. The display management levels after them are skipped, because the picture itself is
// measured.
DolbyColor read_color(Bits& bits) {
  bits.skip_numbers(3);
  DolbyColor color;
  color.to_signal = read_matrix(bits, 8192);
  for (double& offset : color.offset) offset = bits.take(32) / 0x1p28;
  color.to_lms = read_matrix(bits, 16384);
  return color;
}

}  // namespace

std::optional<DolbyMetadata> RpuParser::parse(ByteSpan escaped) {
  const std::vector<std::uint8_t> payload = checked_payload(escaped);
  Bits bits(payload);
  const std::optional<Header> header = read_header(bits);
  if (!header) return std::nullopt;
  const std::optional<DolbyCurves> curves =
      header->reuses_curves ? curves_.at(header->curve_id) : read_curves(bits, *header);
  const std::optional<DolbyColor> color = header->has_color && !header->is_compressed ? read_color(bits) : color_;
  if (!curves || !color) throw std::runtime_error("it refers to one that has not come");
  curves_.at(header->curve_id) = curves;
  color_ = color;
  if (header->profile == DolbyProfile::k8 && is_identity(*curves)) return std::nullopt;
  return DolbyMetadata{*curves, *color, header->profile};
}

}  // namespace tonemap

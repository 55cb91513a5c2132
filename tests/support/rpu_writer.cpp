#include "tests/support/rpu_writer.h"

#include <bit>
#include <cmath>
#include <random>
#include <utility>

namespace test {
namespace {

struct BitWriter {
  Bytes bytes;
  unsigned written = 0;

  void put(unsigned count, std::uint64_t value) {
    for (; count > 0; --count, ++written) {
      if (written % 8 == 0) bytes.push_back(0);
      bytes.back() |= ((value >> (count - 1)) & 1U) << (7 - (written % 8));
    }
  }

  // Exp-Golomb.
  void numbers(std::initializer_list<std::uint64_t> values) {
    for (const std::uint64_t value : values) put((2 * std::bit_width(value + 1)) - 1, value + 1);
  }

  void coefficient(double value, unsigned fraction_bits) {
    const double whole = std::floor(value);
    numbers({static_cast<std::uint64_t>(whole > 0 ? (2 * whole) - 1 : -2 * whole)});
    put(fraction_bits, static_cast<std::uint64_t>(std::ldexp(value - whole, static_cast<int>(fraction_bits))));
  }

  void matrix(const reference::Matrix& rows, double denominator) {
    for (const Rgb& row : rows) {
      for (const double entry : row) put(16, std::llround(entry * denominator));
    }
  }
};

void write_piece(const reference::Piece& piece, unsigned fraction_bits, BitWriter& bits) {
  const std::size_t orders = (piece.coefficients.size() - 1) / (piece.is_mmr ? 7 : 1);
  bits.numbers({piece.is_mmr ? 1U : 0U});
  if (piece.is_mmr) bits.put(2, orders - 1);
  if (!piece.is_mmr) bits.numbers({orders - 1});
  if (!piece.is_mmr && orders == 1) bits.put(1, 0);
  for (const double coefficient : piece.coefficients) bits.coefficient(coefficient, fraction_bits);
}

void write_curves(const Rpu& rpu, BitWriter& bits) {
  bits.numbers({0, 0});
  for (const reference::Reshaping& curve : rpu.content.curves) {
    bits.numbers({curve.pivots.size() - 2});
    for (int before = 0; const int pivot : curve.pivots) bits.put(10, pivot - std::exchange(before, pivot));
  }
  if (rpu.has_residual) bits.put(23, 1023);
  bits.numbers({0, 0});
  for (const reference::Reshaping& curve : rpu.content.curves) {
    for (const reference::Piece& piece : curve.pieces) write_piece(piece, rpu.fraction_bits, bits);
  }
  for (int component = 0; rpu.has_residual && component < 3; ++component) {
    bits.put(10, 512);
    for (int parameter = 0; parameter < 3; ++parameter) bits.coefficient(1.25, rpu.fraction_bits);
  }
}

}  // namespace

Bytes Rpu::payload() const {
  BitWriter bits;
  bits.put(6, 2);
  bits.put(11, 18);
  bits.put(4, profile);
  bits.put(8, 0b0000'1'0'00);
  bits.numbers({fraction_bits});
  bits.put(3, 0b01'1);
  bits.numbers({2, 2, 4});
  bits.put(5, reuses_color ? 0b0'001'0 : 0);
  bits.put(3, (has_residual ? 0b010U : 0b110U) | (reuses_curves ? 1U : 0U));
  bits.numbers({curve_id});
  if (!reuses_curves) write_curves(*this, bits);
  bits.numbers({0, 0, 0});
  if (!reuses_color) {
    bits.matrix(content.to_signal, 8192);
    for (const double offset : content.offset) bits.put(32, std::llround(offset * 0x1p28));
    bits.matrix(content.to_lms, 16384);
    for (const unsigned count : {64, 27, 12, 12, 10}) bits.put(count, 0);
  }
  bits.numbers({0});
  return bits.bytes;
}

Bytes Rpu::bytes() const { return sealed(payload()); }

Bytes sealed(Bytes payload) {
  std::uint32_t crc = ~0U;
  for (std::size_t bit = 0; bit < 8 * payload.size(); ++bit) {
    const bool carries = (crc >> 31U) != ((payload[bit / 8] >> (7 - (bit % 8))) & 1U);
    crc = (crc << 1U) ^ (carries ? 0x04C11DB7 : 0);
  }
  for (const unsigned shift : {24, 16, 8, 0}) payload.push_back(crc >> shift);
  payload.push_back(0x80);
  Bytes escaped{0x19};
  for (const std::uint8_t byte : payload) {
    if (byte <= 3 && escaped.back() == 0 && escaped[escaped.size() - 2] == 0) escaped.push_back(3);
    escaped.push_back(byte);
  }
  return escaped;
}

Bytes nal_unit(int type, const Bytes& body, int length_bytes) {
  BitWriter bits;
  bits.put(length_bytes == 0 ? 32 : 8 * length_bytes, length_bytes == 0 ? 1 : body.size() + 2);
  bits.put(16, (type << 9) | 1);
  for (const std::uint8_t byte : body) bits.put(8, byte);
  return bits.bytes;
}

reference::Dolby drawn_dolby(unsigned seed, bool with_mmr) {
  std::mt19937 random(seed);
  const auto around = [&](double middle, double reach) {
    return middle + (reach * (static_cast<double>(random() % 2001) - 1000) / 1000);
  };
  reference::Dolby dolby;
  reference::Reshaping& luma = dolby.curves[0];
  luma = {{0}, {}};
  const int pieces = 1 + static_cast<int>(seed % 8);
  for (int piece = 1; piece <= pieces; ++piece) {
    luma.pivots.push_back(1023 * piece / pieces);
    luma.pieces.push_back({{around(0.02, 0.005), around(0.8, 0.01)}});
    if (piece % 2 == 0) luma.pieces.back().coefficients.push_back(around(0, 0.02));
  }
  for (const std::size_t component : {1, 2}) {
    reference::Piece piece{{around(0.3, 0.01), around(0.4, 0.02)}};
    if (with_mmr) {
      piece = {{0.3}, true};
      for (std::size_t term = 0; term < 7 * (1 + ((seed + component) % 3)); ++term) {
        piece.coefficients.push_back(around(term == component ? 0.4 : 0, 0.02));
      }
    }
    dolby.curves.at(component) = {{10, 1000}, {piece}};
  }
  return dolby;
}

}  // namespace test

// The Cube LUT format (Adobe, version 1.0), with the input-range keywords that DaVinci Resolve writes.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <stdexcept>
#include <string_view>

#include "core/pixel/color_table.h"

namespace tonemap {
namespace {

constexpr int kMaxCubicSize = 256;
constexpr int kMaxLinearSize = 65536;
constexpr std::size_t kMaxLineBytes = 4096;
constexpr float kMaxMagnitude = 1e6F;
constexpr std::string_view kBlanks = " \t";
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

class CubeParser {
 public:
  CubeParser(std::istream& text, const std::string& name) : text_(*text.rdbuf()), name_(name) {}

  ColorTable parse() {
    while (read_line()) {
      const std::string_view word = next_word();
      if (word.empty() || word == "TITLE") continue;
      if (word.starts_with("LUT_") || word.starts_with("DOMAIN_")) {
        read_keyword(word);
      } else {
        read_row(word);
      }
      if (const std::string_view extra = next_word(); !extra.empty()) fail("unexpected " + quoted(extra));
    }
    if (table_.size == 0) fail("no LUT_1D_SIZE or LUT_3D_SIZE");
    if (rows_.size() < expected_rows()) {
      fail("the table ends after " + std::to_string(rows_.size()) + " of " + std::to_string(expected_rows()) + " rows");
    }
    table_.entries.reserve(3 * rows_.size());
    for (int channel = 0; channel < 3; ++channel) {
      if (table_.domain_high[channel] - table_.domain_low[channel] < 1 / kMaxMagnitude) {
        fail("the domain's maximum is not above its minimum");
      }
      for (const Weights& row : rows_) table_.entries.push_back(row[channel]);
    }
    return std::move(table_);
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw std::runtime_error(name_ + ":" + std::to_string(std::max(line_number_, 1L)) + ": " + cause);
  }

  // Short and printable, whatever the file holds.
  static std::string quoted(std::string_view word) {
    std::string shown(word.substr(0, 32));
    std::ranges::replace_if(shown, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
    return "\"" + shown + "\"";
  }

  // Lines end in LF, CRLF or CR.
  bool read_line() {
    constexpr int kEnd = std::char_traits<char>::eof();
    if (text_.sgetc() == kEnd) return false;
    ++line_number_;
    line_.clear();
    int letter = text_.sbumpc();
    for (; letter != kEnd && letter != '\n' && letter != '\r'; letter = text_.sbumpc()) {
      if (letter == 0) fail("this is not ASCII or UTF-8 text");
      if (line_.size() == kMaxLineBytes) fail("the line is longer than " + std::to_string(kMaxLineBytes) + " bytes");
      line_.push_back(static_cast<char>(letter));
    }
    if (letter == '\r' && text_.sgetc() == '\n') text_.sbumpc();
    rest_ = line_;
    if (line_number_ == 1 && rest_.starts_with(kByteOrderMark)) rest_.remove_prefix(kByteOrderMark.size());
    rest_ = rest_.substr(0, rest_.find('#'));
    return true;
  }

  std::string_view next_word() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(kBlanks), rest_.size()));
    const std::string_view word = rest_.substr(0, rest_.find_first_of(kBlanks));
    rest_.remove_prefix(word.size());
    return word;
  }

  // std::from_chars ignores the locale.
  float number(std::string_view word) const {
    if (word.empty()) fail("a number is missing");
    const std::string_view digits = word.substr(word.starts_with('+') ? 1 : 0);
    double value = 0;
    const auto [end, error] = std::from_chars(std::to_address(digits.begin()), std::to_address(digits.end()), value);
    if (error != std::errc{} || end != std::to_address(digits.end()) || !(std::abs(value) <= kMaxMagnitude)) {
      fail(quoted(word) + " is not a number such as 0.25, between -1e6 and 1e6");
    }
    return static_cast<float>(value);
  }

  Weights triple(std::string_view first) { return {number(first), number(next_word()), number(next_word())}; }

  void read_size(bool cubic) {
    if (table_.size != 0) fail("a second size; a file may hold one table, 1D or 3D");
    const int limit = cubic ? kMaxCubicSize : kMaxLinearSize;
    const std::string_view word = next_word();
    const float size = number(word);
    if (size < 2 || size > static_cast<float>(limit) || size != std::floor(size)) {
      fail("the size " + quoted(word) + " is not a whole number from 2 to " + std::to_string(limit));
    }
    table_.size = static_cast<int>(size);
    table_.cubic = cubic;
  }

  void read_keyword(std::string_view keyword) {
    if (keyword == "LUT_1D_SIZE" || keyword == "LUT_3D_SIZE") {
      read_size(keyword == "LUT_3D_SIZE");
    } else if (keyword == "DOMAIN_MIN") {
      table_.domain_low = triple(next_word());
    } else if (keyword == "DOMAIN_MAX") {
      table_.domain_high = triple(next_word());
    } else if (keyword == "LUT_1D_INPUT_RANGE" || keyword == "LUT_3D_INPUT_RANGE") {
      table_.domain_low.fill(number(next_word()));
      table_.domain_high.fill(number(next_word()));
    } else {
      fail("unknown keyword " + quoted(keyword));
    }
  }

  void read_row(std::string_view first) {
    if (table_.size == 0) fail(quoted(first) + " comes before LUT_1D_SIZE or LUT_3D_SIZE");
    if (rows_.size() == expected_rows()) fail("more than the " + std::to_string(expected_rows()) + " rows of its size");
    rows_.push_back(triple(first));
  }

  std::size_t expected_rows() const {
    const auto size = static_cast<std::size_t>(table_.size);
    return table_.cubic ? size * size * size : size;
  }

  std::streambuf& text_;
  const std::string& name_;
  long line_number_ = 0;
  std::string line_;
  std::string_view rest_;
  ColorTable table_;
  std::vector<Weights> rows_;
};

}  // namespace

ColorTable parse_cube(std::istream& text, const std::string& name) { return CubeParser(text, name).parse(); }

}  // namespace tonemap

// The Cube LUT format (Adobe, version 1.0), with DaVinci Resolve's shaper, input ranges and video ranges.
#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <span>
#include <stdexcept>
#include <string_view>

#include "core/lut/color_table.h"

namespace tonemap {
namespace {

constexpr int kMaxCubicSize = 256;
constexpr int kMaxLinearSize = 65536;
constexpr std::size_t kMaxLineBytes = 4096;
constexpr float kMaxMagnitude = 1e6F;
constexpr std::string_view kBlanks = " \t";
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// The black and the span of limited range, as fractions of the 10-bit maximum.
constexpr float kVideoBlack = 64.0F / 1023;
constexpr float kVideoSpan = 876.0F / 1023;

float from_video_range(float value) { return (value - kVideoBlack) / kVideoSpan; }

std::size_t rows_of(const ColorTable& table) {
  const auto size = static_cast<std::size_t>(table.size);
  return table.cubic ? size * size * size : size;
}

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
    if (expected_rows() == 0) fail("no LUT_1D_SIZE or LUT_3D_SIZE");
    if (rows_.size() < expected_rows()) {
      fail("the table ends after " + std::to_string(rows_.size()) + " of " + std::to_string(expected_rows()) + " rows");
    }
    return assemble();
  }

 private:
  ColorTable assemble() {
    ColorTable& first = linear_.size != 0 ? linear_ : cubic_;
    ColorTable& last = cubic_.size != 0 ? cubic_ : linear_;
    // A file with one table may give its range under either keyword.
    if (&first == &last && !has_range(first)) copy_range(&first == &linear_ ? cubic_ : linear_, first);
    if (has_range(domain_)) copy_range(domain_, first);
    fill(linear_, 0);
    fill(cubic_, rows_of(linear_));
    for (int channel = 0; takes_video_range_ && channel < 3; ++channel) {
      first.domain_low[channel] = from_video_range(first.domain_low[channel]);
      first.domain_high[channel] = from_video_range(first.domain_high[channel]);
    }
    if (gives_video_range_) std::ranges::transform(last.entries, last.entries.begin(), from_video_range);
    if (&first != &last) last.shaper = std::make_shared<const ColorTable>(std::move(first));
    return std::move(last);
  }

  static bool has_range(const ColorTable& table) {
    return table.domain_low != Weights{0, 0, 0} || table.domain_high != Weights{1, 1, 1};
  }

  static void copy_range(const ColorTable& from, ColorTable& to) {
    to.domain_low = from.domain_low;
    to.domain_high = from.domain_high;
  }

  void fill(ColorTable& table, std::size_t first_row) const {
    for (int channel = 0; channel < 3; ++channel) {
      if (table.domain_high[channel] - table.domain_low[channel] < 1 / kMaxMagnitude) {
        fail("the domain's maximum is not above its minimum");
      }
    }
    table.entries.reserve(kEntryFloats * rows_of(table));
    for (const Weights& row : std::span(rows_).subspan(first_row, rows_of(table))) table.append(row);
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw std::runtime_error(name_ + ":" + std::to_string(std::max(line_number_, 1L)) + ": " + cause);
  }

  // Quotes a word of the file for an error message, shortened and with unprintable bytes replaced.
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

  // Parses a number with std::from_chars, which does not depend on the locale.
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

  void read_size(ColorTable& table) {
    if (table.size != 0) fail("a second size; a file may hold one 1D table and one 3D table");
    if (&table == &linear_ && !rows_.empty()) fail("the 1D table has to come before the 3D table");
    const int limit = table.cubic ? kMaxCubicSize : kMaxLinearSize;
    const std::string_view word = next_word();
    const float size = number(word);
    if (size < 2 || size > static_cast<float>(limit) || size != std::floor(size)) {
      fail("the size " + quoted(word) + " is not a whole number from 2 to " + std::to_string(limit));
    }
    table.size = static_cast<int>(size);
  }

  void read_keyword(std::string_view keyword) {
    if (keyword == "LUT_1D_SIZE" || keyword == "LUT_3D_SIZE") {
      read_size(keyword == "LUT_3D_SIZE" ? cubic_ : linear_);
    } else if (keyword == "DOMAIN_MIN") {
      domain_.domain_low = triple(next_word());
    } else if (keyword == "DOMAIN_MAX") {
      domain_.domain_high = triple(next_word());
    } else if (keyword == "LUT_1D_INPUT_RANGE" || keyword == "LUT_3D_INPUT_RANGE") {
      ColorTable& table = keyword == "LUT_3D_INPUT_RANGE" ? cubic_ : linear_;
      table.domain_low.fill(number(next_word()));
      table.domain_high.fill(number(next_word()));
    } else if (keyword == "LUT_IN_VIDEO_RANGE") {
      takes_video_range_ = true;
    } else if (keyword == "LUT_OUT_VIDEO_RANGE") {
      gives_video_range_ = true;
    } else {
      fail("unknown keyword " + quoted(keyword));
    }
  }

  void read_row(std::string_view first) {
    if (expected_rows() == 0) fail(quoted(first) + " comes before LUT_1D_SIZE or LUT_3D_SIZE");
    if (rows_.size() == expected_rows()) fail("more than the " + std::to_string(expected_rows()) + " rows of its size");
    rows_.push_back(triple(first));
  }

  std::size_t expected_rows() const { return rows_of(linear_) + rows_of(cubic_); }

  std::streambuf& text_;
  const std::string& name_;
  long line_number_ = 0;
  std::string line_;
  std::string_view rest_;
  ColorTable linear_;
  ColorTable cubic_{.cubic = true};
  ColorTable domain_;  // only its domain is used
  bool takes_video_range_ = false;
  bool gives_video_range_ = false;
  std::vector<Weights> rows_;
};

}  // namespace

ColorTable parse_cube(std::istream& text, const std::string& name) { return CubeParser(text, name).parse(); }

std::shared_ptr<const ColorTable> read_cube_file(const char* path) {
  // Only regular files are read, because a pipe or a device could block for ever.
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) {
    throw std::runtime_error(std::string(path) + ": no such file, or not a plain one");
  }
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error(std::string(path) + ": " + std::generic_category().message(errno));
  return std::make_shared<const ColorTable>(parse_cube(file, path));
}

}  // namespace tonemap

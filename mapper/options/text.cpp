#include "mapper/options/text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <stdexcept>

#include "mapper/formats/format_names.h"

namespace tonemap {
namespace {

bool take_prefix(std::string_view& rest, std::string_view prefix) {
  if (!rest.starts_with(prefix)) return false;
  rest.remove_prefix(prefix.size());
  return true;
}

// Removes a decimal or hexadecimal number from the front of `rest`.
double take_number(std::string_view& rest) {
  const bool is_negative = !take_prefix(rest, "+") && take_prefix(rest, "-");
  const bool is_hex = take_prefix(rest, "0x") || take_prefix(rest, "0X");
  double number = 0;
  const char* first = std::to_address(rest.begin());
  const auto [end, error] = std::from_chars(first, std::to_address(rest.end()), number,
                                            is_hex ? std::chars_format::hex : std::chars_format::general);
  if (error != std::errc{} || !std::isfinite(number) || rest.starts_with('-')) {
    throw std::runtime_error("a number was expected");
  }
  rest.remove_prefix(end - first);
  return is_negative ? -number : number;
}

// Removes `symbol` and the spaces around it from the front of `rest`, if it is there.
bool take_symbol(std::string_view& rest, std::string_view symbol) {
  const auto skip_spaces = [&] { rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size())); };
  skip_spaces();
  if (!take_prefix(rest, symbol)) return false;
  skip_spaces();
  return true;
}

// Removes a list in angle brackets from the front of `rest`, and returns how often it called `take_item`.
int take_list(std::string_view& rest, const auto& take_item) {
  if (!take_symbol(rest, "<")) throw std::runtime_error("a list must start with <");
  int items = 0;
  for (; !take_symbol(rest, ">"); ++items) {
    if (items > 0 && !take_symbol(rest, ",")) throw std::runtime_error("a comma or > was expected");
    // GStreamer writes the type of each item before it.
    for (const char* type : {"(int)", "(uint)", "(float)", "(double)", "(array)"}) take_symbol(rest, type);
    take_item();
  }
  return items;
}

std::string shortest_text(double number) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.begin(), text.end(), number).ptr};
}

std::string number_text(double number, bool is_whole) {
  return is_whole ? std::to_string(std::lround(number)) : shortest_text(number);
}

template <class Number>
Number number_from(std::string_view text, Number low, Number high) {
  const double number = take_number(text);
  if (!text.empty()) throw std::runtime_error("something follows the number");
  if (number < low || number > high) {
    throw std::runtime_error("it is outside its range of " + shortest_text(low) + " to " + shortest_text(high));
  }
  if (static_cast<Number>(number) != number) throw std::runtime_error("it must be a whole number");
  return static_cast<Number>(number);
}

template <class Number>
void assign(const NumberKind<Number>& kind, std::string_view text, Options& options) {
  options.*kind.member = number_from(text, kind.low, kind.high);
}

void assign(const FlagKind& kind, std::string_view text, Options& options) {
  constexpr auto kWords = std::to_array<std::string_view>({"false", "true", "no", "yes", "f", "t", "0", "1"});
  const auto* found = std::ranges::find(kWords, lower_case(text));
  if (found == kWords.end()) throw std::runtime_error("it must be true or false");
  kind.write(options, (found - kWords.begin()) % 2 == 1);
}

void assign(const ChoiceKind& kind, std::string_view text, Options& options) {
  std::string nicks;
  for (const auto& [value, nick, description] : kind.choices) {
    if (text == nick || text == description || text == std::to_string(value)) {
      kind.write(options, value);
      return;
    }
    nicks += std::string(" ") + nick;
  }
  throw std::runtime_error("it must be one of" + nicks);
}

void assign(const ListKind& kind, std::string_view text, Options& options) {
  if (text.empty()) text = "<>";
  std::vector<double> numbers;
  const auto take_one = [&] { numbers.push_back(take_number(text)); };
  take_list(text, [&] {
    if (!kind.has_pairs) {
      take_one();
    } else if (take_list(text, take_one) != 2) {
      throw std::runtime_error("it must be a list of pairs, such as <<1,2>,<3,4>>");
    }
  });
  if (!text.empty()) throw std::runtime_error("something follows the list");
  kind.write(options, numbers);
}

void assign(const TextKind& kind, std::string_view text, Options& options) { kind.write(options, text); }

template <class Number>
std::string value_text(const NumberKind<Number>& kind, const Options& options) {
  return number_text(options.*kind.member, std::is_integral_v<Number>);
}

std::string value_text(const FlagKind& kind, const Options& options) { return kind.read(options) ? "true" : "false"; }

std::string value_text(const ChoiceKind& kind, const Options& options) {
  return kind.choices.at(kind.read(options)).nick;
}

std::string value_text(const ListKind& kind, const Options& options) {
  std::string items;
  for (int index = 0; const double number : kind.read(options)) {
    const bool opens_pair = kind.has_pairs && index % 2 == 0;
    const bool closes_pair = kind.has_pairs && !opens_pair;
    items += std::string(index++ > 0 ? "," : "") + (opens_pair ? "<" : "") + number_text(number, kind.is_whole) +
             (closes_pair ? ">" : "");
  }
  return "<" + items + ">";
}

std::string value_text(const TextKind& kind, const Options& options) {
  return options.*kind.member ? *(options.*kind.member) : "";
}

}  // namespace

int integer_from(std::string_view text, int low, int high) { return number_from(text, low, high); }

void set_by_name(Options& options, std::string_view name, std::string_view value) {
  const Property* property = find_property(name);
  try {
    if (property == nullptr) throw std::runtime_error("there is no such setting");
    std::visit([&](const auto& kind) { assign(kind, value, options); }, property->kind);
  } catch (const std::runtime_error& cause) {
    throw std::runtime_error("Cannot set " + std::string(property != nullptr ? property->name : name) + ": " +
                             cause.what());
  }
}

std::string get_by_name(const Options& options, std::string_view name) {
  const Property* property = find_property(name);
  if (property == nullptr) throw std::runtime_error("Cannot get " + std::string(name) + ": there is no such setting");
  return std::visit([&](const auto& kind) { return value_text(kind, options); }, property->kind);
}

PropertySummary summary_of(const Property& property) {
  constexpr std::array kTypeOfKind{"double", "int", "bool", "enum", "list", "string"};
  PropertySummary summary{kTypeOfKind.at(property.kind.index()), get_by_name({}, property.name)};
  std::visit(
      [&](const auto& kind) {
        if constexpr (requires { kind.low; }) std::tie(summary.low, summary.high) = std::pair(kind.low, kind.high);
        if constexpr (requires { kind.choices; }) {
          for (const Choice<int>& choice : kind.choices) summary.choices.push_back(choice.nick);
        }
      },
      property.kind);
  return summary;
}

}  // namespace tonemap

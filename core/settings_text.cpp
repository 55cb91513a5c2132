#include "core/settings_text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/settings_table.h"

namespace tonemap {
namespace {

// Removes a number from the front of `rest`.
double take_number(std::string_view& rest) {
  if (rest.starts_with('+')) rest.remove_prefix(1);
  double number = 0;
  const char* first = std::to_address(rest.begin());
  const auto [end, error] = std::from_chars(first, std::to_address(rest.end()), number);
  if (error != std::errc{} || !std::isfinite(number)) throw std::runtime_error("a number was expected");
  rest.remove_prefix(end - first);
  return number;
}

// Removes `symbol` and the spaces around it from the front of `rest`, if it is there.
bool take_symbol(std::string_view& rest, char symbol) {
  const auto skip_spaces = [&] { rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size())); };
  skip_spaces();
  if (!rest.starts_with(symbol)) return false;
  rest.remove_prefix(1);
  skip_spaces();
  return true;
}

// Removes a list in angle brackets from the front of `rest`, and returns how often it called `take_item`.
int take_list(std::string_view& rest, const auto& take_item) {
  if (!take_symbol(rest, '<')) throw std::runtime_error("a list must start with <");
  int items = 0;
  for (; !take_symbol(rest, '>'); ++items) {
    if (items > 0 && !take_symbol(rest, ',')) throw std::runtime_error("a comma or > was expected");
    take_item();
  }
  return items;
}

std::string shortest_text(double number) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.begin(), text.end(), number).ptr};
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
void assign(const NumberSetting<Number>& setting, std::string_view text, Settings& settings) {
  settings.*setting.member = number_from(text, setting.low, setting.high);
}

void assign(const FlagSetting& setting, std::string_view text, Settings& settings) {
  settings.*setting.member = flag_from(text);
}

void assign(const ChoiceSetting& setting, std::string_view text, Settings& settings) {
  std::string nicks;
  for (const Choice<int>& choice : setting.choices) {
    if (text == choice.nick) {
      setting.write(settings, choice.value);
      return;
    }
    nicks += std::string(" ") + choice.nick;
  }
  throw std::runtime_error("it must be one of" + nicks);
}

void assign(const ListSetting& setting, std::string_view text, Settings& settings) {
  if (text.empty()) text = "<>";
  std::vector<double> numbers;
  const auto take_one = [&] { numbers.push_back(take_number(text)); };
  take_list(text, [&] {
    if (!setting.has_pairs) {
      take_one();
    } else if (take_list(text, take_one) != 2) {
      throw std::runtime_error("it must be a list of pairs, such as <<1,2>,<3,4>>");
    }
  });
  if (!text.empty()) throw std::runtime_error("something follows the list");
  setting.write(settings, numbers);
}

}  // namespace

int integer_from(std::string_view text, int low, int high) { return number_from(text, low, high); }

bool flag_from(std::string_view text) {
  if (text == "true" || text == "1") return true;
  if (text == "false" || text == "0") return false;
  throw std::runtime_error("it must be true or false");
}

void set_by_name(Settings& settings, std::string_view name, std::string_view value) try {
  const auto name_of = [](const Setting& any) {
    return std::visit([](const auto& setting) { return std::string_view(setting.label.name); }, any);
  };
  const std::span<const Setting> table = settings_table();
  const auto found = std::ranges::find(table, name, name_of);
  if (found == table.end()) throw std::runtime_error("there is no such setting");
  std::visit([&](const auto& setting) { assign(setting, value, settings); }, *found);
} catch (const std::runtime_error& cause) {
  throw std::runtime_error("Cannot set " + std::string(name) + ": " + cause.what());
}

}  // namespace tonemap

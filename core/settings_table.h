// Each setting's name, meaning and range. The element makes its properties of this table.
#pragma once

#include <span>
#include <variant>
#include <vector>

#include "core/settings.h"

namespace tonemap {

struct Label {
  const char* name;
  const char* nick;
  const char* blurb;
};

template <class Number>
struct NumberSetting {
  Label label;
  Number Settings::* member;
  Number low;
  Number high;
};

struct FlagSetting {
  Label label;
  bool Settings::* member;
};

struct ChoiceSetting {
  Label label;
  std::vector<Choice<int>> choices;  // in the order of their values, from 0
  int (*read)(const Settings&);
  void (*write)(Settings&, int);
};

// Written <1,2,3>, or as pairs <<1,2>,<3,4>>.
struct ListSetting {
  Label label;
  bool has_pairs;
  bool is_whole;
  std::vector<double> (*read)(const Settings&);
  void (*write)(Settings&, std::span<const double>);  // throws std::runtime_error, and then changes nothing
};

using Setting = std::variant<NumberSetting<double>, NumberSetting<int>, FlagSetting, ChoiceSetting, ListSetting>;

std::span<const Setting> settings_table();

// Throws std::runtime_error, which names the first setting that is outside its range.
void check_ranges(const Settings& settings);

}  // namespace tonemap

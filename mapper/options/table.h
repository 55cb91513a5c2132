// The name, meaning and range of each property. Every front end makes its own properties of this table.
#pragma once

#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "mapper/options/options.h"

namespace tonemap {

template <class Number>
struct NumberKind {
  Number Options::* member;
  Number low;
  Number high;
};

struct FlagKind {
  bool (*read)(const Options&);
  void (*write)(Options&, bool);
};

struct ChoiceKind {
  std::vector<Choice<int>> choices;  // in the order of their values, from 0
  int (*read)(const Options&);
  void (*write)(Options&, int);
};

// Written <1,2,3>, or as pairs <<1,2>,<3,4>>.
struct ListKind {
  bool has_pairs;
  bool is_whole;
  std::vector<double> (*read)(const Options&);
  void (*write)(Options&, std::span<const double>);
};

struct TextKind {
  SharedText Options::* member;
  void (*interpret)(Options&, const std::string&);

  // Empty text unsets the property.
  void write(Options& options, std::string_view text) const;
};

// A `write` function that refuses its value throws std::runtime_error, and then changes nothing.
struct Property {
  const char* name;
  const char* nick;
  const char* blurb;
  std::variant<NumberKind<double>, NumberKind<int>, FlagKind, ChoiceKind, ListKind, TextKind> kind;
  // It chooses the hardware, so presets leave it out, and the element reads it only when it starts.
  bool is_of_machine = false;
};

std::span<const Property> properties();

// Takes hyphens or underscores. Null if there is no such property.
const Property* find_property(std::string_view name);

// Throws std::runtime_error if a normalised value might not fit a half float.
void set_normalization(Options& options, const Normalization& wanted);

}  // namespace tonemap

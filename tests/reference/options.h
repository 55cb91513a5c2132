// The element's properties, with the defaults that the manual gives.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "tests/reference/dolby.h"

namespace reference {

// Red varies fastest. It is 1D if it has `size` entries.
struct Cube {
  int size = 0;
  std::vector<Rgb> entries;
};

// Of a list such as <<1,2>,<3,4>>.
std::vector<double> numbers_in(std::string list);

class Options {
 public:
  // As on a command line: "method=hable blur=2".
  explicit Options(const std::string& properties);

  const std::string& text(const std::string& name) const { return values_.at(name); }
  void set(const std::string& name, const std::string& value) { values_[name] = value; }
  double number(const std::string& name) const;
  std::optional<double> range_min() const;                              // none if it is automatic
  Region region(const std::string& name, int width, int height) const;  // clipped to the frame

  Cube lut;
  std::optional<Dolby> dolby;

 private:
  std::map<std::string, std::string> values_;
};

}  // namespace reference

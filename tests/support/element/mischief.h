// Random but valid changes of an element's properties.
#pragma once

#include <gst/gst.h>

#include <random>
#include <string>

namespace test {

class Mischief {
 public:
  explicit Mischief(std::string cube_path);

  // Half of the changes go back to the default. It also reads the property, and `stats`.
  void change_a_property(GstElement* element);

 private:
  std::string draw_value(const GParamSpec* spec);

  std::string cube_path_;
  std::mt19937 random_{1};
};

}  // namespace test

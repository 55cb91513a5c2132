// Tests that run on both engines.
#pragma once

#include <gtest/gtest.h>

#include <string>

#include "tests/support/direct.h"
#include "tests/support/element/rig.h"
#include "tests/support/machine.h"
#include "tests/support/measures.h"
#include "tests/support/scenes.h"

namespace test {

class OnBackend : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;

  // Dither is off unless `properties` turn it on.
  static std::string with(const std::string& properties = "") {
    return "backend=" + GetParam() + " dither=false " + properties;
  }
};

class OnElement : public OnBackend {
 protected:
  // One frame through a new element.
  static Picture render(const auto& frame, const Video& input, const Video& output,
                        const std::string& properties = "") {
    return Rig(with(properties), input, output).process(frame);
  }
};

class OnEngine : public OnBackend {
 protected:
  // One frame through a new engine.
  static Picture render(const auto& frame, const Video& input, const Video& output,
                        const std::string& properties = "") {
    return Direct(with(properties), input, output).process(frame);
  }
};

class OnGpu : public testing::Test {
 protected:
  void SetUp() override;
};

// Whether `actual` is what the reference makes of a first frame, within the bound of matches(). A sample may lie
// anywhere in the envelope of the references that EdgeNudge gives.
testing::AssertionResult matches_reference(const Picture& actual, const Picture& codes, const Video& input,
                                           const Video& output, const std::string& properties);

std::vector<std::string> method_names();

// Whether there is one message, and it holds `part`.
testing::AssertionResult says_once(const std::vector<std::string>& messages, const std::string& part);

}  // namespace test

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define INSTANTIATE_BOTH_BACKENDS(Suite) \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values("cpu", "cuda"), [](const auto& info) { return info.param; })
#define TEST_BOTH_BACKENDS(Suite) \
  using Suite = OnElement;        \
  INSTANTIATE_BOTH_BACKENDS(Suite)
#define TEST_BOTH_ENGINES(Suite) \
  using Suite = OnEngine;        \
  INSTANTIATE_BOTH_BACKENDS(Suite)
// NOLINTEND(bugprone-macro-parentheses)

#include "cuda/runtime/stream_choice.h"

#include <gtest/gtest.h>

#include <array>
#include <vector>

namespace tonemap::cuda {
namespace {

std::vector<StreamFacts> every_situation() {
  static std::array<int, 4> streams{};
  const std::array<StreamHandle, 5> handles{nullptr, streams.data(), &streams[1], &streams[2], &streams[3]};
  std::vector<StreamFacts> situations;
  for (std::size_t index = 0; index < std::size_t{8} * 5 * 5; ++index) {
    situations.push_back({.input = {(index & 1U) != 0, handles.at(index / 8 % 5)},
                          .output = {(index & 2U) != 0, handles.at(index / 40 % 5)},
                          .own = handles[1],
                          .streams_unknown = (index & 4U) != 0});
  }
  return situations;
}

TEST(StreamChoice, NeverUsesTheDefaultStream) {
  for (const StreamFacts& facts : every_situation()) EXPECT_NE(choose_stream(facts).stream, nullptr);
}

TEST(StreamChoice, ReadsOnlyWhatIsFinished) {
  for (const StreamFacts& facts : every_situation()) {
    const StreamChoice choice = choose_stream(facts);
    const bool input_pending = facts.input.on_device && facts.input.stream != nullptr;
    EXPECT_EQ(choice.order_after_input, input_pending && facts.input.stream != choice.stream);
    EXPECT_EQ(choice.order_after_default,
              (facts.input.on_device && !input_pending) || (facts.output.on_device && facts.output.stream == nullptr));
    EXPECT_EQ(choice.wait_for_context, facts.streams_unknown && (facts.input.on_device || facts.output.on_device));
  }
}

TEST(StreamChoice, LeavesWorkUnfinishedOnlyWhereDownstreamWillWaitForIt) {
  for (const StreamFacts& facts : every_situation()) {
    const StreamChoice choice = choose_stream(facts);
    const bool output_has_stream = facts.output.on_device && facts.output.stream != nullptr;
    EXPECT_EQ(!choice.wait_until_done, output_has_stream && facts.input.on_device);
    EXPECT_EQ(choice.stream, output_has_stream ? facts.output.stream : facts.own);
  }
}

}  // namespace
}  // namespace tonemap::cuda

#include "tests/support/backends.h"

#include "core/settings.h"
#include "tests/reference/tonemapper.h"

namespace test {

void OnBackend::SetUp() {
  if (GetParam() == "cuda" && !has_gpu()) GTEST_SKIP() << "No GPU";
}

void OnGpu::SetUp() {
  if (!has_gpu()) GTEST_SKIP() << "No GPU";
}

std::vector<Picture> expected(const Picture& codes, const Video& input, const Video& output,
                              const std::string& properties) {
  const reference::Options options(properties);
  reference::Tonemapper mapper(input.encoding(), output.encoding(), options);
  if (options.text("method") != "equalize") return {mapper.process(codes)};
  return {mapper.process(codes, 0, -1), mapper.process(codes), mapper.process(codes, 0, 1)};
}

std::vector<std::string> method_names() {
  std::vector<std::string> names;
  names.reserve(tonemap::kMethods.size());
  for (const auto& method : tonemap::kMethods) names.emplace_back(method.nick);
  return names;
}

testing::AssertionResult says_once(const std::vector<std::string>& messages, const std::string& part) {
  if (messages.size() == 1 && messages[0].find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "wanted one message with \"" << part << "\", got "
                                     << testing::PrintToString(messages);
}

}  // namespace test

#include "tests/support/machine.h"

#include <malloc.h>

#include <fstream>
#include <sstream>

#include "gst/register.h"
#include "tests/support/rig.h"

namespace test {

void start_gstreamer() {
  g_log_set_always_fatal(static_cast<GLogLevelFlags>(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_ERROR));
  gst_init(nullptr, nullptr);
  tonemap::gst::register_elements(nullptr);
}

bool has_gpu() {
  static const bool kHasGpu = [] {
    const ObjectRef<GstElement> element = make_element("cudatonemap", "backend=cuda");
    const bool starts = gst_element_set_state(element.get(), GST_STATE_PAUSED) != GST_STATE_CHANGE_FAILURE;
    gst_element_set_state(element.get(), GST_STATE_NULL);
    return starts;
  }();
  return kHasGpu;
}

std::int64_t heap_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
}

Scratch::Scratch() : directory_(tonemap::gst::Text(g_dir_make_tmp("cudatonemap-XXXXXX", nullptr)).get()) {}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(directory_, ignored);
}

std::string Scratch::write(const std::string& name, const std::string& content) const {
  std::ofstream(path(name), std::ios::binary) << content;
  return path(name);
}

std::string read_file(const std::string& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

}  // namespace test

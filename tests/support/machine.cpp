#include "tests/support/machine.h"

#include <dlfcn.h>
#include <malloc.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include "gst/register.h"
#include "tests/support/element/rig.h"

namespace test {
namespace {

std::string path_under(const char* variable, const std::string& relative) {
  const char* root = g_getenv(variable);
  if (root == nullptr) throw std::runtime_error(std::string(variable) + " is not set; run this under `meson devenv`");
  return std::filesystem::path(root) / relative;
}

}  // namespace

void start_gstreamer() {
  g_log_set_always_fatal(static_cast<GLogLevelFlags>(G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_ERROR));
  gst_init(nullptr, nullptr);
  tonemap::gst::register_elements(nullptr);
}

bool has_gpu() {
  static const bool kFound = [] {
    void* driver = TONEMAP_HAS_CUDA ? dlopen("libcuda.so.1", RTLD_NOW) : nullptr;  // it stays loaded
    if (driver == nullptr) return false;
    const auto initialise = reinterpret_cast<int (*)(unsigned)>(dlsym(driver, "cuInit"));
    const auto count_devices = reinterpret_cast<int (*)(int*)>(dlsym(driver, "cuDeviceGetCount"));
    int devices = 0;
    return initialise(0) == 0 && count_devices(&devices) == 0 && devices > 0;
  }();
  return kFound;
}

GstContext* shared_gpu_context() {
  static GstContext* const kContext = [] {
    const ObjectRef<GstBus> bus(gst_bus_new());
    const ObjectRef<GstElement> element = make_element("cudatonemap", "backend=cuda");
    gst_element_set_bus(element.get(), bus.get());
    GstContext* context = nullptr;
    if (gst_element_set_state(element.get(), GST_STATE_PAUSED) != GST_STATE_CHANGE_FAILURE) {
      gst_message_parse_have_context(
          tonemap::gst::Message(gst_bus_pop_filtered(bus.get(), GST_MESSAGE_HAVE_CONTEXT)).get(), &context);
    }
    gst_element_set_state(element.get(), GST_STATE_NULL);
    gst_bus_set_flushing(bus.get(), TRUE);
    return context;
  }();
  return kContext;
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

int from_environment(const char* name, int otherwise) {
  return g_getenv(name) != nullptr ? std::stoi(g_getenv(name)) : otherwise;
}

std::string read_file(const std::string& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

std::string source_path(const std::string& relative) { return path_under("TONEMAP_SOURCE_DIR", relative); }
std::string build_path(const std::string& relative) { return path_under("TONEMAP_BUILD_DIR", relative); }

bool has_program(const char* name) { return tonemap::gst::Text(g_find_program_in_path(name)) != nullptr; }

Outcome run_program(const std::vector<std::string>& arguments, const std::string& directory) {
  std::vector<std::string> copies = arguments;
  std::vector<gchar*> words(copies.size() + 1);
  std::ranges::transform(copies, words.begin(), [](std::string& word) { return word.data(); });
  gchar* output = nullptr;
  gchar* errors = nullptr;
  int status = 0;
  if (!g_spawn_sync(directory.c_str(), words.data(), nullptr, G_SPAWN_SEARCH_PATH, nullptr, nullptr, &output, &errors,
                    &status, nullptr)) {
    return {-1, "Could not start " + arguments.at(0)};
  }
  return {status, std::string(tonemap::gst::Text(output).get()) + tonemap::gst::Text(errors).get()};
}

}  // namespace test

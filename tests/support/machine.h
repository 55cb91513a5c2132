// What the tests ask of the machine that they run on.
#pragma once

#include <gst/gst.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace test {

// Starts GStreamer with the elements linked in.
void start_gstreamer();

// Whether this build has the CUDA engine and the driver has a device. Our own code has no say, so that a backend which
// fails to start fails its tests.
bool has_gpu();

// A CUDA context that all tests may share, as a new one is slow to make. Null without a GPU.
GstContext* shared_gpu_context();

// Allocated and not yet freed, by anything in this process.
std::int64_t heap_bytes();

// A directory that goes with the object.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::string path(const std::string& name = "") const { return directory_ / name; }
  std::string write(const std::string& name, const std::string& content) const;

 private:
  std::filesystem::path directory_;
};

int from_environment(const char* name, int otherwise);

std::string read_file(const std::string& path);

// In the project's source tree, and in the build tree. TONEMAP_SOURCE_DIR and TONEMAP_BUILD_DIR say where they are.
std::string source_path(const std::string& relative);
std::string build_path(const std::string& relative);

bool has_program(const char* name);

struct Outcome {
  int status;
  std::string output;  // both streams
};

Outcome run_program(const std::vector<std::string>& arguments, const std::string& directory = ".");

}  // namespace test

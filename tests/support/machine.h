// What the tests ask of the machine that they run on.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace test {

// Starts GStreamer with the elements linked in.
void start_gstreamer();

bool has_gpu();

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

std::string read_file(const std::string& path);

}  // namespace test

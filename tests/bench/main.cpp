// Usage: tonemap-bench [cpu] [engine] [element] [paths[=PART OF A NAME]] [batches[=PART OF A NAME]]. With no argument
// it runs all that the machine can.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <set>

#include "tests/bench/bench.h"
#include "tests/support/machine.h"

namespace bench {

double microseconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

double time_frames(int frames, const std::function<void(int)>& run) {
  run(frames);
  std::array<double, 5> times{};
  for (double& time : times) time = microseconds_of([&] { run(frames); }) / frames;
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void report(const std::string& name, double microseconds, const std::string& yardstick, double yardstick_microseconds) {
  std::printf("| %s | %.1f | %s |", name.c_str(), microseconds, yardstick.c_str());
  if (yardstick.empty()) {
    std::puts(" |");
  } else {
    std::printf(" %.2f |\n", microseconds / yardstick_microseconds);
  }
}

}  // namespace bench

int main(int argc, char** argv) try {
  test::start_gstreamer();
  const std::set<std::string> groups(argv + 1, argv + argc);
  const auto wanted = [&](const char* group) { return groups.empty() || groups.contains(group); };
  std::puts("| Configuration | Microseconds | Against | Ratio |\n|---|--:|---|--:|");
#if TONEMAP_HAS_CUDA
  if (wanted("engine") && test::has_gpu()) bench::run_gpu_engine();
  if (wanted("element") && test::has_gpu()) bench::run_gpu_element();
#endif
  if (wanted("cpu")) bench::run_cpu_engine();
#if TONEMAP_HAS_CUDA
  for (const auto& [name, run] : {std::pair{"paths", &bench::run_gpu_paths}, {"batches", bench::run_gpu_batches}}) {
    if (wanted(name) && test::has_gpu()) run("");
    for (const std::string& group : groups) {
      if (group.starts_with(std::string(name) + "=") && test::has_gpu()) run(group.substr(group.find('=') + 1));
    }
  }
#endif
  return 0;
} catch (const std::exception& failure) {
  g_printerr("%s\n", failure.what());
  return 1;
}

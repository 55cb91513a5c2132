#pragma once

#include <memory>

#include "core/engine.h"

namespace tonemap::cpu {

inline constexpr int kMostAutomaticThreads = 16;

// An engine for host frames.
std::unique_ptr<Engine> make_engine(const StreamConfig& config);

// A batch that spreads its frames over so many threads. 0 chooses a number.
std::unique_ptr<Batch> make_batch(int threads);

}  // namespace tonemap::cpu

#pragma once

#include <memory>

#include "core/engine.h"

namespace tonemap::cpu {

// An engine for host frames.
std::unique_ptr<Engine> make_engine(const StreamConfig& config);

}  // namespace tonemap::cpu

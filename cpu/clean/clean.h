// The CPU engine's passes of the stage that cleans the input. Their logic is in core/clean/.
#pragma once

#include "core/base/thread_pool.h"
#include "core/clean/clean_plan.h"
#include "core/clean/vignetting.h"

namespace tonemap::cpu {

void find_stripes(const CleanPlan& plan, ThreadPool& pool);
void repair(const CleanPlan& plan, ThreadPool& pool);
void measure_noise(const CleanPlan& plan, ThreadPool& pool);
void denoise(const CleanPlan& plan, ThreadPool& pool);
void correct_vignetting(const VignettingPlan& plan, const FrameSetup& setup, ThreadPool& pool);

}  // namespace tonemap::cpu

// Keeps exceptions working in a shared object, whatever else its process has loaded. See unwinding.cpp.
#pragma once

namespace tonemap {

// From now on, a thread that pthread_exit() would unwind through this shared object sleeps until the process ends.
// Python ends daemon threads in that way as it exits, and destructors would then run without the GIL, or abort.
void park_exiting_threads();

}  // namespace tonemap

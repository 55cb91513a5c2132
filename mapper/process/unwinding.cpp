// A process may hold two unwinders: libgcc_s, and the libunwind that GStreamer links. Each shared object binds to the
// one that came first when it was loaded, so the C++ library may throw with one while our code would resume with the
// other, which crashes. The linker's --wrap sends two of our references here, so that we resume with whichever
// unwinder is at work.
#include "mapper/process/unwinding.h"

#include <dlfcn.h>
#include <unistd.h>
#include <unwind.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>

namespace tonemap {
namespace {

using Resume = void (*)(_Unwind_Exception*);

std::atomic<bool> parks_exiting_threads = false;
std::atomic<Resume> resume_of_thrower = nullptr;

Resume resume_of_library_at(const void* address) {
  Dl_info library{};
  void* handle = dladdr(address, &library) != 0 ? dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  return reinterpret_cast<Resume>(handle != nullptr ? dlsym(handle, "_Unwind_Resume") : nullptr);
}

}  // namespace

void park_exiting_threads() { parks_exiting_threads = true; }

// NOLINTBEGIN(*-reserved-identifier,*-identifier-naming,misc-use-internal-linkage): the linker chooses these names
extern "C" {

_Unwind_Reason_Code __real___gxx_personality_v0(int, _Unwind_Action, std::uint64_t, _Unwind_Exception*,
                                                _Unwind_Context*);
void __real__Unwind_Resume(_Unwind_Exception*);

// The unwinder calls this for each of our frames before it enters one, so the return address lies in that unwinder.
_Unwind_Reason_Code __wrap___gxx_personality_v0(int version, _Unwind_Action actions, std::uint64_t kind,
                                                _Unwind_Exception* exception, _Unwind_Context* context) {
  const bool is_exiting = (actions & _UA_FORCE_UNWIND) != 0;
  while (is_exiting && parks_exiting_threads) pause();
  if (!is_exiting && resume_of_thrower == nullptr) {
    resume_of_thrower = resume_of_library_at(__builtin_return_address(0));
  }
  return __real___gxx_personality_v0(version, actions, kind, exception, context);
}

[[noreturn]] void __wrap__Unwind_Resume(_Unwind_Exception* exception) {
  const Resume resume = resume_of_thrower;
  (resume != nullptr ? resume : __real__Unwind_Resume)(exception);
  std::abort();
}

}  // extern "C"
// NOLINTEND(*-reserved-identifier,*-identifier-naming,misc-use-internal-linkage)

}  // namespace tonemap

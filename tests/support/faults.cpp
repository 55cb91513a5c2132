#include "tests/support/faults.h"

#include <cstdlib>
#include <new>

namespace test {
namespace {

thread_local Faults* active = nullptr;

}  // namespace

Faults::Faults(Calls calls, int failing) : calls_(calls), failing_(failing) { active = this; }
Faults::~Faults() { active = nullptr; }

bool Faults::strikes(Calls call) {
  return active != nullptr && active->calls_ == call && ++active->seen_ == active->failing_;
}

}  // namespace test

// The linker sends the project's own calls of operator new and new[] here, plain and aligned.
// NOLINTBEGIN(*-reserved-identifier,*-identifier-naming,*-macro-parentheses)
#define WRAP_NEW(symbol, parameters, arguments)                                       \
  extern "C" void* __real_##symbol parameters;                                        \
  extern "C" void* __wrap_##symbol parameters {                                       \
    if (test::Faults::strikes(test::Calls::kHostAllocations)) throw std::bad_alloc(); \
    return __real_##symbol arguments;                                                 \
  }
WRAP_NEW(_Znwm, (std::size_t bytes), (bytes))
WRAP_NEW(_Znam, (std::size_t bytes), (bytes))
WRAP_NEW(_ZnwmSt11align_val_t, (std::size_t bytes, std::align_val_t alignment), (bytes, alignment))
// NOLINTEND(*-reserved-identifier,*-identifier-naming,*-macro-parentheses)

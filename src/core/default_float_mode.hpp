// Round to nearest, with subnormals and without traps, for one thread and one scope.
//
// Loading a library that was linked with -ffast-math turns flushing on, and each thread keeps its
// own mode, so an OpenMP worker's may differ from the caller's.
#pragma once

#ifdef __x86_64__

#include <xmmintrin.h>

namespace tally::detail {

// Reading the two control registers takes a few cycles, where fegetenv takes hundreds.
class default_float_mode {
 public:
  default_float_mode() { change_to(default_mode); }
  ~default_float_mode() { change_to(saved_); }
  default_float_mode(const default_float_mode&) = delete;
  default_float_mode& operator=(const default_float_mode&) = delete;

 private:
  struct mode {
    unsigned vector;
    unsigned short x87;  // for long double

    bool operator==(const mode&) const = default;
  };

  static constexpr mode default_mode{0x1F80, 0x037F};

  static mode current() {
    constexpr unsigned status_flags = 0x3F;
    mode now{_mm_getcsr() & ~status_flags, 0};
    asm volatile("fnstcw %0" : "=m"(now.x87));
    return now;
  }

  static void change_to(mode wanted) {
    if (current() == wanted) return;
    _mm_setcsr(wanted.vector);
    // A pending flag would trap as soon as it was unmasked.
    asm volatile("fnclex; fldcw %0" : : "m"(wanted.x87));
  }

  mode saved_ = current();
};

}  // namespace tally::detail

#else

#include <cfenv>

namespace tally::detail {

class default_float_mode {
 public:
  default_float_mode() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~default_float_mode() { std::fesetenv(&saved_); }
  default_float_mode(const default_float_mode&) = delete;
  default_float_mode& operator=(const default_float_mode&) = delete;

 private:
  std::fenv_t saved_{};
};

}  // namespace tally::detail

#endif

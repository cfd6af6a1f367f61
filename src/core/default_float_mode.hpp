// Round to nearest, with subnormals and without traps, for one thread and one scope.
//
// Loading a library that was linked with -ffast-math turns flushing on, and each thread keeps its
// own mode, so an OpenMP worker's may differ from the caller's.
#pragma once

#if defined(__x86_64__)

#include <xmmintrin.h>

namespace tally::detail {

class default_float_mode {
 public:
  default_float_mode() : saved_(_mm_getcsr()) {
    if (differs()) _mm_setcsr(default_control);
  }
  ~default_float_mode() {
    if (differs()) _mm_setcsr(saved_);
  }
  default_float_mode(const default_float_mode&) = delete;
  default_float_mode& operator=(const default_float_mode&) = delete;

 private:
  static constexpr unsigned default_control = 0x1F80;
  static constexpr unsigned status_flags = 0x3F;

  [[nodiscard]] bool differs() const { return (saved_ & ~status_flags) != default_control; }

  unsigned saved_;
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

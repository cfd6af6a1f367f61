// The one report of an integer total that does not fit.
#pragma once

#include <tally/detail/core/annotations.hpp>

namespace tally::detail {

[[noreturn]] TALLY_API void throw_integer_overflow();

// A kernel cannot throw, so it stops, and the host's next wait reports that.
TALLY_DETAIL_INLINE void fail_integer_overflow() {
#if defined(__CUDA_ARCH__)
  __trap();
#else
  throw_integer_overflow();
#endif
}

}  // namespace tally::detail

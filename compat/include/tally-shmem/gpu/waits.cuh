// Waits and tests on this PE's own variables, in a kernel.
#ifndef TALLY_SHMEM_GPU_WAITS_CUH
#define TALLY_SHMEM_GPU_WAITS_CUH

#include "desk.cuh"

// NOLINTBEGIN(modernize-*): it is C++11
namespace tally_shmem {
namespace gpu {

TALLY_SHMEM_DEVICE bool is_watched(const watch& c, size_t k) {
  return c.status == nullptr || c.status[k] == 0;
}

TALLY_SHMEM_DEVICE bool satisfies(const watch& c, size_t k, uint64_t& seen) {
  const size_t at = k * c.in.width;
  seen = load_word(static_cast<const char*>(c.ivars) + at, c.in.width);
  const uint64_t wanted = c.has_vector
                              ? load_word(static_cast<const char*>(c.cmp_values) + at, c.in.width)
                              : c.cmp_value;
  return compare(seen, c.cmp, wanted, c.in.width, c.is_signed);
}

// A program that tests in a loop waits too, as far as errands go.
TALLY_SHMEM_DEVICE void after_test_in_vain() {
  if (here.spans_machines) help_with_errands();
}

TALLY_SHMEM_DEVICE uint64_t watch_all(const watch& c) {
  uint64_t seen = 0;
  patience wait = {c.in.name, -1, 0};
  for (size_t k = 0; k < c.count; ++k) {
    while (is_watched(c, k) && !satisfies(c, k, seen)) {
      if (!c.waits) {
        after_test_in_vain();
        return 0;
      }
      pause(wait);
    }
  }
  return c.wants == watch::goal::value ? seen : 1;
}

// Successive calls for any variable start at different places, so that none is starved.
TALLY_SHMEM_DEVICE uint64_t watch_some(const watch& c) {
  const bool wants_one = c.wants == watch::goal::any;
  const uint64_t none = wants_one ? SIZE_MAX : 0;
  const size_t start = wants_one ? __umul64hi(now() * 0x9E3779B97F4A7C15, c.count) : 0;
  for (patience wait = {c.in.name, -1, 0};; pause(wait)) {
    size_t found = 0;
    bool has_any = false;
    for (size_t step = 0; step < c.count; ++step) {
      const size_t k = start + step < c.count ? start + step : start + step - c.count;
      uint64_t seen = 0;
      has_any |= is_watched(c, k);
      if (!is_watched(c, k) || !satisfies(c, k, seen)) continue;
      if (wants_one) return k;
      require_pointer(c.in.name, "indices", c.indices);
      c.indices[found++] = k;
    }
    if (found > 0) return found;
    if (!has_any) return none;
    if (!c.waits) {
      after_test_in_vain();
      return none;
    }
  }
}

// After it, the thread sees all that was stored before what satisfied it.
TALLY_SHMEM_DEVICE uint64_t run(const watch& c, crew /*one*/) {
  const bool is_single = c.wants == watch::goal::one || c.wants == watch::goal::value;
  const char* const single = c.wants == watch::goal::value ? "sig_addr" : "ivar";
  require_words(c.in.name, is_single ? single : "ivars", c.ivars, c.count, c.in.width);
  if (!is_comparison(c.cmp)) refuse(c.in.name, fault::bad_comparison, "cmp", c.cmp);
  if (c.has_vector && c.count != 0) require_pointer(c.in.name, "cmp_values", c.cmp_values);
  const uint64_t result = is_single || c.wants == watch::goal::all ? watch_all(c) : watch_some(c);
  __threadfence_system();
  return result;
}

}  // namespace gpu
}  // namespace tally_shmem
// NOLINTEND(modernize-*)

#endif

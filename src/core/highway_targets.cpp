// Stands in for the shared library of Highway 1.0.3, which times the clock for 6 ms whenever it is
// loaded. That would be most of a short job. Highway's headers need only these three calls from it.
#include <hwy/targets.h>

#include <atomic>

namespace {

std::atomic<std::int64_t> disabled = 0;

// Each target needs what hwy/ops/set_macros-inl.h lets the compiler use for it.
std::int64_t targets_of_this_cpu() {
  __builtin_cpu_init();
  const bool ssse3 = __builtin_cpu_supports("ssse3");
  const bool sse4 = ssse3 && __builtin_cpu_supports("sse4.1") && __builtin_cpu_supports("sse4.2") &&
                    __builtin_cpu_supports("pclmul") && __builtin_cpu_supports("aes");
  const bool avx2 = sse4 && __builtin_cpu_supports("x86-64-v3");
  const bool avx3 = avx2 && __builtin_cpu_supports("x86-64-v4");
  return (ssse3 ? HWY_SSSE3 : 0) | (sse4 ? HWY_SSE4 : 0) | (avx2 ? HWY_AVX2 : 0) |
         (avx3 ? HWY_AVX3 : 0);
}

}  // namespace

std::int64_t hwy::SupportedTargets() {
  const std::int64_t usable = (targets_of_this_cpu() | HWY_ENABLED_BASELINE) & ~disabled;
  return usable != 0 ? usable : HWY_STATIC_TARGET;
}

void hwy::DisableTargets(std::int64_t disabled_targets) {
  disabled = disabled_targets;
  GetChosenTarget().DeInit();
}

hwy::ChosenTarget& hwy::GetChosenTarget() {
  static ChosenTarget chosen;
  return chosen;
}

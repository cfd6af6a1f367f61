// Waits and tests.
#include "shmem/waits.hpp"

#include "shmem/api/define.hpp"

namespace tally::detail::shmem {
namespace {

template <class T>
watch watch_of(const char* label, const T* ivar, int cmp, const T& value) {
  return {label, ivar, 1, nullptr, cmp, &value, false, std::is_signed_v<T>};
}

// `values` is one for all the variables, or a pointer to one for each.
template <class T, class Values>
watch watch_of(const T* ivars, size_t nelems, const int* status, int cmp, const Values& values) {
  watch on{"ivars", ivars, nelems, status, cmp, nullptr, false, std::is_signed_v<T>};
  if constexpr (std::is_pointer_v<Values>) {
    on.values = values;
    on.value_for_each = true;
  } else {
    on.values = &values;
  }
  return on;
}

template <class T>
void on_wait_until(site in, T* ivar, int cmp, T value) {
  await_value(in, watch_of("ivar", ivar, cmp, value));
}

template <class T>
void on_wait(site in, T* ivar, T value) {
  on_wait_until(in, ivar, SHMEM_CMP_NE, value);
}

template <class T>
int on_test(site in, T* ivar, int cmp, T value) {
  return all_satisfied(in, watch_of("ivar", ivar, cmp, value), patience::test) ? 1 : 0;
}

constexpr auto on_wait_until_all = [](site in, auto... set) {
  all_satisfied(in, watch_of(set...), patience::wait);
};
constexpr auto on_test_all = [](site in, auto... set) {
  return all_satisfied(in, watch_of(set...), patience::test) ? 1 : 0;
};

template <patience How>
constexpr auto any = [](site in, auto... set) { return any_satisfied(in, watch_of(set...), How); };

template <patience How>
constexpr auto some = [](site in, auto* ivars, size_t nelems, size_t* indices, auto... rest) {
  return some_satisfied(in, watch_of(ivars, nelems, rest...), How, indices);
};

constexpr auto on_wait_until_any = any<patience::wait>;
constexpr auto on_wait_until_some = some<patience::wait>;
constexpr auto on_test_any = any<patience::test>;
constexpr auto on_test_some = some<patience::test>;
constexpr auto on_wait_until_all_vector = on_wait_until_all;
constexpr auto on_wait_until_any_vector = on_wait_until_any;
constexpr auto on_wait_until_some_vector = on_wait_until_some;
constexpr auto on_test_all_vector = on_test_all;
constexpr auto on_test_any_vector = on_test_any;
constexpr auto on_test_some_vector = on_test_some;

}  // namespace
}  // namespace tally::detail::shmem

using namespace tally::detail::shmem;

TALLY_SHMEM_ALL_WAITS(TALLY_DEFINE_TYPED)
TALLY_DEFINE_FOR_C(shmem_wait, shmem_long_wait);
TALLY_DEFINE_FOR_C(shmem_wait_until, shmem_long_wait_until);

TALLY_DEFINE(uint64_t, shmem_signal_wait_until, (uint64_t* sig_addr, int cmp, uint64_t cmp_value)) {
  TALLY_SITE_WITH(sizeof(uint64_t), shmem_signal_wait_until, SHMEM_CTX_DEFAULT);
  return await_value(here, watch_of("sig_addr", sig_addr, cmp, cmp_value));
}

TALLY_DEFINE(uint64_t, shmem_signal_fetch, (const uint64_t* sig_addr)) {
  TALLY_SITE_WITH(sizeof(uint64_t), shmem_signal_fetch, SHMEM_CTX_DEFAULT);
  constexpr uint64_t least = 0;
  return await_value(here, watch_of("sig_addr", sig_addr, SHMEM_CMP_GE, least));
}

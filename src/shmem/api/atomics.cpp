// Atomic operations.
#include "shmem/api/define.hpp"
#include "shmem/transfers.hpp"

namespace tally::detail::shmem {
namespace {

// Each kind has three forms. They take up to two values, with the condition first.
template <atomic_op Op>
struct forms {
  static void run(site in, const void* dest, void* fetched, finish when, int pe) {
    // To add nothing that is given is to increment.
    atomic(in, dest, pe, {Op, 1}, fetched, when);
  }
  template <class T>
  static void run(site in, const T* dest, void* fetched, finish when, T value, int pe) {
    atomic(in, dest, pe, {Op, bits_of(value)}, fetched, when);
  }
  template <class T>
  static void run(site in, const T* dest, void* fetched, finish when, T cond, T value, int pe) {
    atomic(in, dest, pe, {Op, bits_of(value), bits_of(cond)}, fetched, when);
  }

  static constexpr auto plain = [](site in, auto* dest, auto... rest) {
    run(in, dest, nullptr, finish::now, rest...);
  };
  static constexpr auto fetching = []<class T>(site in, const T* dest, auto... rest) {
    T before{};
    run(in, dest, &before, finish::now, rest...);
    return before;
  };
  static constexpr auto non_blocking = [](site in, void* fetch, const auto* dest, auto... rest) {
    run(in, dest, fetch, finish::by_quiet, rest...);
  };
};

using enum atomic_op;

constexpr auto on_atomic_fetch = forms<read>::fetching;
constexpr auto on_atomic_fetch_nbi = forms<read>::non_blocking;
constexpr auto on_atomic_set = forms<set>::plain;
constexpr auto on_atomic_swap = forms<swap>::fetching;
constexpr auto on_atomic_swap_nbi = forms<swap>::non_blocking;
constexpr auto on_atomic_compare_swap = forms<compare_swap>::fetching;
constexpr auto on_atomic_compare_swap_nbi = forms<compare_swap>::non_blocking;
constexpr auto on_atomic_add = forms<add>::plain;
constexpr auto on_atomic_fetch_add = forms<add>::fetching;
constexpr auto on_atomic_fetch_add_nbi = forms<add>::non_blocking;
constexpr auto on_atomic_inc = on_atomic_add;
constexpr auto on_atomic_fetch_inc = on_atomic_fetch_add;
constexpr auto on_atomic_fetch_inc_nbi = on_atomic_fetch_add_nbi;
constexpr auto on_atomic_and = forms<bit_and>::plain;
constexpr auto on_atomic_fetch_and = forms<bit_and>::fetching;
constexpr auto on_atomic_fetch_and_nbi = forms<bit_and>::non_blocking;
constexpr auto on_atomic_or = forms<bit_or>::plain;
constexpr auto on_atomic_fetch_or = forms<bit_or>::fetching;
constexpr auto on_atomic_fetch_or_nbi = forms<bit_or>::non_blocking;
constexpr auto on_atomic_xor = forms<bit_xor>::plain;
constexpr auto on_atomic_fetch_xor = forms<bit_xor>::fetching;
constexpr auto on_atomic_fetch_xor_nbi = forms<bit_xor>::non_blocking;

constexpr auto on_fetch = on_atomic_fetch;
constexpr auto on_set = on_atomic_set;
constexpr auto on_swap = on_atomic_swap;
constexpr auto on_cswap = on_atomic_compare_swap;
constexpr auto on_add = on_atomic_add;
constexpr auto on_fadd = on_atomic_fetch_add;
constexpr auto on_inc = on_atomic_inc;
constexpr auto on_finc = on_atomic_fetch_inc;

}  // namespace
}  // namespace tally::detail::shmem

TALLY_SHMEM_ALL_ATOMICS(TALLY_DEFINE_TYPED, TALLY_DEFINE_TYPED_BOTH)
TALLY_DEFINE_FOR_C(shmem_swap, shmem_long_swap);

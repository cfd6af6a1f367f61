// Puts and gets.
#include "shmem/transfers.hpp"

#include "shmem/api/define.hpp"

namespace tally::detail::shmem {
namespace {

template <finish When>
constexpr auto put_by = [](site in, void* dest, const void* source, size_t nelems, int pe) {
  put(in, dest, source, nelems, pe, When);
};

template <finish When>
constexpr auto get_by = [](site in, void* dest, const void* source, size_t nelems, int pe) {
  get(in, dest, source, nelems, pe, When);
};

template <finish When>
[[gnu::noinline]] void put_signal_by(site in, void* dest, const void* source, size_t nelems,
                                     uint64_t* sig_addr, uint64_t signal, int sig_op, int pe) {
  put(in, dest, source, nelems, pe, When);
  send_signal(in, sig_addr, signal, sig_op, pe);
}

constexpr auto on_put = put_by<finish::now>;
constexpr auto on_put_nbi = put_by<finish::by_quiet>;
constexpr auto on_get = get_by<finish::now>;
constexpr auto on_get_nbi = get_by<finish::by_quiet>;
constexpr auto on_put_signal = put_signal_by<finish::now>;
constexpr auto on_put_signal_nbi = put_signal_by<finish::by_quiet>;
constexpr auto on_iput = put_strided;
constexpr auto on_iget = get_strided;

template <class T>
void on_p(site in, T* dest, T value, int pe) {
  if constexpr (sizeof(T) <= sizeof(std::uint64_t)) {
    put_word(in, dest, bits_of(value), pe);
  } else {
    on_put(in, dest, &value, 1, pe);
  }
}

template <class T>
T on_g(site in, const T* source, int pe) {
  T value{};
  on_get(in, &value, source, 1, pe);
  return value;
}

}  // namespace
}  // namespace tally::detail::shmem

TALLY_SHMEM_ALL_TRANSFERS(TALLY_DEFINE_TYPED_BOTH)

#include "shmem/transfers.hpp"

#include <fmt/core.h>

#include "shmem/site.hpp"

namespace tally::detail::shmem {
namespace {

// A checked object on another PE, and its address if this one can reach it.
struct target : place {
  std::byte* near;
};

target reach(site in, argument given, std::size_t bytes, int pe, use purpose) {
  const place found{world_pe(in, pe), locate(in, given, bytes, purpose)};
  return {found, running->memory.address_of(found.at, found.pe)};
}

std::ptrdiff_t stride_in_bytes(site in, const char* name, std::ptrdiff_t stride,
                               std::size_t nelems) {
  if (nelems == 1) return 0;
  std::ptrdiff_t whole = 0;
  if (__builtin_mul_overflow(stride, bytes_in(in, nelems), &whole) || whole == PTRDIFF_MIN) {
    refuse(in,
           fmt::format("{} = {} with nelems = {} is more than memory holds", name, stride, nelems));
  }
  return stride * static_cast<std::ptrdiff_t>(in.width());
}

// The first element lies at either end of the span that is checked.
target reach_strided(site in, argument given, std::ptrdiff_t stride, std::size_t nelems, int pe,
                     use purpose) {
  const std::ptrdiff_t to_last = stride * static_cast<std::ptrdiff_t>(nelems - 1);
  const auto* first = static_cast<const std::byte*>(given.address);
  const target found = reach(in, given, in.width(), pe, purpose);
  locate(in, {given.name, first + std::min<std::ptrdiff_t>(to_last, 0)},
         static_cast<std::size_t>(std::abs(to_last)) + in.width(), purpose);
  return found;
}

void await_if(finish when, site in, client::ticket last) {
  if (when == finish::now) running->far->await(in.name(), last);
}

[[gnu::noinline]] void checked_put(site in, void* dest, const void* source, std::size_t nelems,
                                   int pe, finish when) {
  const std::size_t bytes = bytes_in(in, nelems);
  const target to = reach(in, {"dest", dest}, bytes, pe, use::write);
  if (bytes == 0) return;
  require_pointer(in, {"source", source});
  if (to.near != nullptr) {
    copy_bytes(to.near, source, bytes);
  } else {
    await_if(when, in,
             running->far->put(in.name(), to, static_cast<const std::byte*>(source), bytes));
  }
}

[[gnu::noinline]] void checked_get(site in, void* dest, const void* source, std::size_t nelems,
                                   int pe, finish when) {
  const std::size_t bytes = bytes_in(in, nelems);
  const target from = reach(in, {"source", source}, bytes, pe, use::read);
  if (bytes == 0) return;
  require_pointer(in, {"dest", dest});
  if (from.near != nullptr) {
    copy_bytes(dest, from.near, bytes);
  } else {
    await_if(when, in, running->far->get(in.name(), static_cast<std::byte*>(dest), from, bytes));
  }
}

[[gnu::noinline]] void checked_atomic(site in, argument given, std::size_t width, int pe,
                                      const atomic_step& step, void* fetched, finish when) {
  const target on =
      reach(in, given, width, pe, step.op == atomic_op::read ? use::read : use::write);
  require_aligned(in, given, width);
  if (on.near != nullptr) {
    apply(on.near, width, step, fetched);
  } else {
    await_if(when, in, running->far->atomic(in.name(), on, width, step, fetched));
  }
}

void any_atomic(site in, argument given, std::size_t width, int pe, const atomic_step& step,
                void* fetched, finish when) {
  std::byte* const near = nearby(in, given.address, width, pe);
  if (near != nullptr && (reinterpret_cast<std::uintptr_t>(near) & (width - 1)) == 0) {
    apply(near, width, step, fetched);
  } else {
    checked_atomic(in, given, width, pe, step, fetched, when);
  }
}

// Below it, a size in bytes cannot overflow.
constexpr std::size_t plain_count = std::size_t{1} << 48;

}  // namespace

void put(site in, void* dest, const void* source, std::size_t nelems, int pe, finish when) {
  const std::size_t bytes = nelems * in.width();
  std::byte* const near = nearby(in, dest, bytes, pe);
  if (near != nullptr && source != nullptr && nelems < plain_count) {
    copy_bytes(near, source, bytes);
  } else {
    checked_put(in, dest, source, nelems, pe, when);
  }
}

void get(site in, void* dest, const void* source, std::size_t nelems, int pe, finish when) {
  const std::size_t bytes = nelems * in.width();
  const std::byte* const near = nearby(in, source, bytes, pe);
  if (near != nullptr && dest != nullptr && nelems < plain_count) {
    copy_bytes(dest, near, bytes);
  } else {
    checked_get(in, dest, source, nelems, pe, when);
  }
}

void put_word(site in, void* dest, std::uint64_t value, int pe) {
  std::byte* const near = nearby(in, dest, in.width(), pe);
  with_word(in.width(), [&](auto word) {
    word = static_cast<decltype(word)>(value);
    if (near != nullptr) {
      std::memcpy(near, &word, sizeof(word));
    } else {
      checked_put(in, dest, &word, 1, pe, finish::now);
    }
  });
}

void put_strided(site in, void* dest, const void* source, std::ptrdiff_t dst, std::ptrdiff_t sst,
                 std::size_t nelems, int pe) {
  if (nelems == 0 || (dst == 1 && sst == 1)) {
    put(in, dest, source, nelems, pe, finish::now);
    return;
  }
  dst = stride_in_bytes(in, "dst", dst, nelems);
  sst = stride_in_bytes(in, "sst", sst, nelems);
  const target to = reach_strided(in, {"dest", dest}, dst, nelems, pe, use::write);
  require_pointer(in, {"source", source});
  const auto* from = static_cast<const std::byte*>(source);
  if (to.near != nullptr) {
    copy_strided(to.near, dst, from, sst, {nelems, in.width()});
  } else {
    running->far->put_strided(in.name(), to, dst, from, sst, {nelems, in.width()});
  }
}

void get_strided(site in, void* dest, const void* source, std::ptrdiff_t dst, std::ptrdiff_t sst,
                 std::size_t nelems, int pe) {
  if (nelems == 0 || (dst == 1 && sst == 1)) {
    get(in, dest, source, nelems, pe, finish::now);
    return;
  }
  dst = stride_in_bytes(in, "dst", dst, nelems);
  sst = stride_in_bytes(in, "sst", sst, nelems);
  const target from = reach_strided(in, {"source", source}, sst, nelems, pe, use::read);
  require_pointer(in, {"dest", dest});
  auto* to = static_cast<std::byte*>(dest);
  if (from.near != nullptr) {
    copy_strided(to, dst, from.near, sst, {nelems, in.width()});
  } else {
    running->far->get_strided(in.name(), to, dst, from, sst, {nelems, in.width()});
  }
}

void send_signal(site in, const std::uint64_t* sig_addr, std::uint64_t signal, int sig_op, int pe) {
  if (sig_op != SHMEM_SIGNAL_SET && sig_op != SHMEM_SIGNAL_ADD) {
    refuse(in, fmt::format("sig_op = {} is neither SHMEM_SIGNAL_SET nor SHMEM_SIGNAL_ADD", sig_op));
  }
  const atomic_step step{sig_op == SHMEM_SIGNAL_SET ? atomic_op::set : atomic_op::add, signal};
  any_atomic(in, {"sig_addr", sig_addr}, sizeof(signal), pe, step, nullptr, finish::now);
}

void atomic(site in, const void* target, int pe, const atomic_step& step, void* fetched,
            finish when) {
  if (when == finish::by_quiet) require_pointer(in, {"fetch", fetched});
  const argument given{step.op == atomic_op::read ? "source" : "dest", target};
  any_atomic(in, given, in.width(), pe, step, fetched, when);
}

}  // namespace tally::detail::shmem

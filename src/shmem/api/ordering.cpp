// Fences, barriers and locks.
#include "shmem/api/define.hpp"
#include "shmem/collectives.hpp"
#include "shmem/site.hpp"
#include "shmem/transfers.hpp"

using namespace tally::detail;
using namespace tally::detail::shmem;

namespace {

// The specification lets a program order an invalid context, to no effect.
const runtime& runtime_to_order(site in) {
  if (in.ctx != SHMEM_CTX_DEFAULT && in.ctx != SHMEM_CTX_INVALID) context_for(in);
  return runtime_for(in);
}

// Another machine serves requests in their order, so only the stores on this one need it.
void fence(site in) {
  runtime_to_order(in);
  std::atomic_thread_fence(std::memory_order_release);
}

// A queue of tickets, in the lock's copy on one PE. The high half counts those drawn, and the low
// half those served. Both go back to zero whenever the lock is free.
class ticket_lock {
 public:
  ticket_lock(site in, long* lock) : in_(in), lock_(lock) {
    const location at = locate(in, {"lock", lock}, sizeof(long), use::write);
    require_aligned(in, {"lock", lock}, sizeof(long));
    home_ = static_cast<int>(at / sizeof(long) % static_cast<location>(running->pes.size()));
  }

  void set() const {
    std::uint64_t state = step({atomic_op::add, one_drawn});
    const std::uint32_t mine = drawn(state);
    const call what{in_.title()};
    waiter wait(running->pes, what, running->teams.world().members());
    while (served(state) != mine) {
      wait.pause();
      const std::uint64_t before = std::exchange(state, step({atomic_op::read}));
      if (served(before) != served(state)) wait.progress();
    }
  }

  [[nodiscard]] bool try_set() const {
    if (step({atomic_op::compare_swap, one_drawn, 0}) == 0) return true;
    if (running->pes.crowded) std::this_thread::yield();
    return false;
  }

  void clear() const {
    running->quiet(in_.name());
    for (std::uint64_t state = one_drawn;;) {
      const std::uint32_t next = served(state) + 1;
      const std::uint64_t after = next == drawn(state) ? 0 : (drawn(state) * one_drawn) + next;
      const std::uint64_t found = step({atomic_op::compare_swap, after, state});
      if (found == state) return;
      if (found == 0) refuse(in_, "the lock is not set");
      state = found;
    }
  }

 private:
  static constexpr std::uint64_t one_drawn = std::uint64_t{1} << 32;
  static std::uint32_t drawn(std::uint64_t state) {
    return static_cast<std::uint32_t>(state >> 32);
  }
  static std::uint32_t served(std::uint64_t state) { return static_cast<std::uint32_t>(state); }

  [[nodiscard]] std::uint64_t step(const atomic_step& change) const {
    std::uint64_t before = 0;
    atomic(in_, lock_, home_, change, &before, finish::now);
    return before;
  }

  site in_;
  long* lock_;
  int home_;
};

}  // namespace

TALLY_DEFINE(void, shmem_fence, ()) {
  TALLY_SITE(shmem_fence);
  fence(here);
}

TALLY_DEFINE(void, shmem_ctx_fence, (shmem_ctx_t ctx)) {
  TALLY_SITE_WITH(1, shmem_ctx_fence, ctx);
  fence(here);
}

TALLY_DEFINE(void, shmem_quiet, ()) {
  TALLY_SITE(shmem_quiet);
  runtime_for(here).quiet(here.name());
}

TALLY_DEFINE(void, shmem_ctx_quiet, (shmem_ctx_t ctx)) {
  TALLY_SITE_WITH(1, shmem_ctx_quiet, ctx);
  runtime_to_order(here).quiet(here.name());
}

TALLY_DEFINE(void, shmem_barrier_all, ()) {
  TALLY_SITE(shmem_barrier_all);
  barrier(here, members_of(here, SHMEM_TEAM_WORLD));
}

// It is the same collective as the next, so PEs may mix the two.
TALLY_DEFINE(void, shmem_sync_all, ()) {
  TALLY_SITE(shmem_sync_all);
  synchronize(here, members_of(here, SHMEM_TEAM_WORLD));
}

TALLY_DEFINE(int, shmem_team_sync, (shmem_team_t team)) {
  TALLY_SITE(shmem_team_sync);
  static constexpr entry on_all{1, "shmem_sync_all"};
  group& members = members_of(here, team);
  synchronize({team == SHMEM_TEAM_WORLD ? &on_all : here.call, here.ctx}, members);
  return 0;
}

TALLY_DEFINE(void, shmem_set_lock, (long* lock)) {
  TALLY_SITE_WITH(sizeof(long), shmem_set_lock, SHMEM_CTX_DEFAULT);
  ticket_lock(here, lock).set();
}

TALLY_DEFINE(int, shmem_test_lock, (long* lock)) {
  TALLY_SITE_WITH(sizeof(long), shmem_test_lock, SHMEM_CTX_DEFAULT);
  return ticket_lock(here, lock).try_set() ? 0 : 1;
}

TALLY_DEFINE(void, shmem_clear_lock, (long* lock)) {
  TALLY_SITE_WITH(sizeof(long), shmem_clear_lock, SHMEM_CTX_DEFAULT);
  ticket_lock(here, lock).clear();
}

// Caches are coherent, so these deprecated calls have nothing to do.
TALLY_DEFINE(void, shmem_set_cache_inv, ()) {}
TALLY_DEFINE(void, shmem_clear_cache_inv, ()) {}
TALLY_DEFINE(void, shmem_set_cache_line_inv, (void* /*dest*/)) {}
TALLY_DEFINE(void, shmem_clear_cache_line_inv, (void* /*dest*/)) {}
TALLY_DEFINE(void, shmem_udcflush, ()) {}
TALLY_DEFINE(void, shmem_udcflush_line, (void* /*dest*/)) {}

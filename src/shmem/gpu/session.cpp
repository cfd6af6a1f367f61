#include "shmem/gpu/session.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "team/world.hpp"

namespace tally::detail::shmem {
namespace {

// It is not destroyed at exit, where CUDA may have gone first.
nvshmem_session* session = nullptr;
const char* why_none = "before nvshmem_init";
pid_t owner = 0;

void abandon_gpu() {
  if (session == nullptr || !session->gpu || getpid() != owner) return;
  session->gpu->abandon();
  withdraw_state(false);
}

// It runs before CUDA's own exit handlers, which would wait for a kernel that waits.
void at_exit(int status, void* /*unused*/) {
  if (session == nullptr || !session->gpu || getpid() != owner || running == nullptr) return;
  if (status == 0 && !is_exiting()) session->gpu->attending().catch_up();
  abandon_gpu();
}

void free_gpu(const nvshmem_call& from) {
  gpu_pe& gpu = *from.gpu();
  group& everyone = running->teams.world();
  // After cudaDeviceReset or a kernel's crash, no more calls to CUDA can succeed.
  std::optional<context_scope> scope;
  if (gpu.has_its_context()) scope.emplace(gpu.context());
  const bool works = scope && cudaDeviceSynchronize() == cudaSuccess;
  gpu.attending().catch_up();
  running->barrier(everyone, {from.name()});
  withdraw_state(works);
  if (works) {
    session->gpu.reset();
  } else {
    gpu.abandon();
    static_cast<void>(session->gpu.release());  // NOLINT(bugprone-unused-return-value)
  }
}

}  // namespace

nvshmem_session* current_session() { return running != nullptr ? session : nullptr; }

nvshmem_call::nvshmem_call(const char* name) : entry_(1, name), session_(current_session()) {
  if (session_ != nullptr) return;
  fail_here(
      fmt::format("{} was called {}", name, session != nullptr ? when_not_running() : why_none));
}

void nvshmem_call::settle_on_gpus() const {
  if (gpu() != nullptr) return;
  guarded([&] {
    session_->gpu = std::make_unique<gpu_pe>(name());
    for (int team = tally_shmem::shared_team; team <= tally_shmem::same_rank_team; ++team) {
      gpu()->describe_team(team, &teams().get(in(), team).pes);
    }
    if (std::exchange(owner, getpid()) == 0) {
      running->before_leaving.push_back(abandon_gpu);
      if (on_exit(at_exit, nullptr) != 0) throw_system_error("add an exit handler");
    }
  });
  running->teams.world().barrier({name()});
}

void nvshmem_call::settle_if_chosen() const {
  if (gpu() != nullptr) return;
  const bool has_chosen =
      guarded([] { return gpus().size() == 1 || current_context() != nullptr; });
  const std::vector<int> all = running->teams.world().gather_values({name()}, has_chosen ? 1 : 0);
  if (std::ranges::min(all) == 1) settle_on_gpus();
}

void meet_on_host(const nvshmem_call& from, group& members, const call& what) {
  if (from.gpu() != nullptr) {
    from.on_gpu([&](gpu_pe& gpu) {
      gpu.let_default_stream_finish();
      gpu.complete(from.name());
    });
  }
  members.barrier(what);
}

void start_nvshmem(const char* name, int thread_level) {
  start(name, thread_level, variables::own);
  if (session != nullptr) {
    ++session->depth;
    return;
  }
  session = new nvshmem_session;
  const nvshmem_call from(name);
  if (from.guarded([] { return gpus().empty(); })) {
    refuse(from.in(), "it needs a GPU, and there is none: " + why_no_gpu());
  }
  from.settle_if_chosen();
}

void finalize_nvshmem(const char* name) {
  if (current_session() == nullptr || is_exiting()) return;
  if (--session->depth == 0) {
    const nvshmem_call from(name);
    if (from.gpu() != nullptr) from.guarded([&] { free_gpu(from); });
    delete std::exchange(session, nullptr);
    why_none = "after nvshmem_finalize";
  }
  finalize(name);
}

}  // namespace tally::detail::shmem

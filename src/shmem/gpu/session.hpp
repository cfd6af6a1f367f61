// What a PE holds between nvshmem_init and nvshmem_finalize.
#pragma once

#include "shmem/gpu/gpu_pe.hpp"
#include "shmem/numbered_teams.hpp"
#include "shmem/site.hpp"

namespace tally::detail::shmem {

struct nvshmem_session {
  numbered_teams teams{call_name("nvshmem").hash};
  // Programs choose their GPU after nvshmem_init, so this may come later.
  std::unique_ptr<gpu_pe> gpu;
  int depth = 1;
};

// These two are collective, and may nest.
void start_nvshmem(const char* name, int thread_level);
void finalize_nvshmem(const char* name);

// Null outside them.
nvshmem_session* current_session();

// A call by the program. It ends the job unless there is a session.
class nvshmem_call {
 public:
  explicit nvshmem_call(const char* name);

  [[nodiscard]] site in() const { return {&entry_, SHMEM_CTX_DEFAULT}; }
  [[nodiscard]] const char* name() const { return entry_.name; }
  [[nodiscard]] numbered_teams& teams() const { return session_->teams; }
  // Null until the PEs have settled on their GPUs.
  [[nodiscard]] gpu_pe* gpu() const { return session_->gpu.get(); }

  // For calls that all PEs make. The second does so only if every PE has clearly chosen.
  void settle_on_gpus() const;
  void settle_if_chosen() const;

  // Returns `work(gpu)`, with the GPU's context current. A failure ends the job.
  template <class Work>
  auto on_gpu(const Work& work) const {  // NOLINT(modernize-use-nodiscard): it may be void
    if (gpu() == nullptr) refuse(in(), "the PEs have no GPUs yet: call nvshmem_malloc first");
    return guarded([&] {
      if (!gpu()->has_its_context())
        refuse(in(), "cudaDeviceReset has destroyed the symmetric heap");
      const context_scope scope(gpu()->context());
      catch_up_on_copies();
      return work(*gpu());
    });
  }

  template <class Work>
  auto guarded(const Work& work) const {  // NOLINT(modernize-use-nodiscard): it may be void
    try {
      return work();
    } catch (const std::exception& error) {
      refuse(in(), error.what());
    }
  }

 private:
  entry entry_;
  nvshmem_session* session_;
};

// Completes this PE's work, and waits for the team's other PEs to make the same call.
void meet_on_host(const nvshmem_call& from, group& members, const call& what);

}  // namespace tally::detail::shmem

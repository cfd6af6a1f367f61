// What a PE holds between ishmem_init and ishmem_finalize.
#pragma once

#include <tally-shmem/intel/host.h>

#include "shmem/numbered_teams.hpp"
#include "shmem/site.hpp"

namespace tally::detail::shmem {

namespace intel = tally_shmem::intel;

[[nodiscard]] bool is_ishmem_running();
void finalize_ishmem(const char* name);

// A call by the program. It ends the job unless Intel SHMEM is running.
class ishmem_call {
 public:
  // PEs take two collective calls for the same if their `kind`s agree, whatever their forms.
  explicit ishmem_call(tally_shmem::origin from, std::uint64_t kind = 0);

  [[nodiscard]] site in() const { return {&entry_, SHMEM_CTX_DEFAULT}; }
  [[nodiscard]] numbered_teams& teams() const { return *teams_; }

 private:
  entry entry_;
  numbered_teams* teams_;
};

}  // namespace tally::detail::shmem

// Starting and ending, and what a program may ask about the job.
#include <fmt/core.h>

#include "shmem/api/define.hpp"
#include "shmem/site.hpp"

using namespace tally::detail;
using namespace tally::detail::shmem;

namespace {

const job& job_for(site in) { return job_ever_joined(in.name(), "shmem_init"); }

bool is_pe(site in, int pe) { return pe >= 0 && pe < runtime_for(in).pes.size(); }

// `pe` counts in the world.
void* pointer_to(site in, const void* dest, int pe) {
  const runtime& own = runtime_for(in);
  const location at = own.memory.find_readable(dest, 1);
  if (at == symmetric_memory::nowhere) return nullptr;
  return pe == own.pes.pe() ? const_cast<void*>(dest) : own.memory.address_of(at, pe);
}

}  // namespace

TALLY_DEFINE(void, shmem_init, ()) { start("shmem_init", SHMEM_THREAD_SINGLE); }

TALLY_DEFINE(int, shmem_init_thread, (int requested, int* provided)) {
  TALLY_SITE(shmem_init_thread);
  if (requested < SHMEM_THREAD_SINGLE || requested > SHMEM_THREAD_MULTIPLE) {
    refuse(here, fmt::format("requested = {} is none of the SHMEM_THREAD_ constants", requested));
  }
  start(here.name(), requested);
  if (provided != nullptr) *provided = running->thread_level;
  return 0;
}

TALLY_DEFINE(void, start_pes, (int /*npes*/)) {
  if (running == nullptr) start("start_pes", SHMEM_THREAD_SINGLE);
  finalize_at_exit();
}

TALLY_DEFINE(void, shmem_query_thread, (int* provided)) {
  TALLY_SITE(shmem_query_thread);
  require_pointer(here, {"provided", provided});
  *provided = runtime_for(here).thread_level;
}

TALLY_DEFINE(void, shmem_finalize, ()) {
  TALLY_SITE(shmem_finalize);
  job_for(here);
  finalize(here.name());
}

TALLY_DEFINE(void, shmem_global_exit, (int status)) { end_job(status); }

TALLY_DEFINE(int, shmem_my_pe, ()) {
  TALLY_SITE(shmem_my_pe);
  return job_for(here).pe();
}

TALLY_DEFINE(int, shmem_n_pes, ()) {
  TALLY_SITE(shmem_n_pes);
  return job_for(here).size();
}

// NOLINTBEGIN(bugprone-reserved-identifier): the specification's names
TALLY_DEFINE(int, _my_pe, ()) {
  TALLY_SITE(_my_pe);
  return job_for(here).pe();
}

TALLY_DEFINE(int, _num_pes, ()) {
  TALLY_SITE(_num_pes);
  return job_for(here).size();
}
// NOLINTEND(bugprone-reserved-identifier)

TALLY_DEFINE(int, shmem_pe_accessible, (int pe)) {
  TALLY_SITE(shmem_pe_accessible);
  return is_pe(here, pe) ? 1 : 0;
}

TALLY_DEFINE(int, shmem_addr_accessible, (const void* addr, int pe)) {
  TALLY_SITE(shmem_addr_accessible);
  return is_pe(here, pe) && pointer_to(here, addr, running->pes.pe()) != nullptr ? 1 : 0;
}

TALLY_DEFINE(void*, shmem_ptr, (const void* dest, int pe)) {
  TALLY_SITE(shmem_ptr);
  return is_pe(here, pe) ? pointer_to(here, dest, pe) : nullptr;
}

TALLY_DEFINE(void*, shmem_team_ptr, (shmem_team_t team, const void* dest, int pe)) {
  TALLY_SITE(shmem_team_ptr);
  if (team == SHMEM_TEAM_INVALID) return nullptr;
  const std::vector<int>& members = team_for(here, team).pes.members();
  const auto rank = static_cast<size_t>(pe);
  return rank < members.size() ? pointer_to(here, dest, members[rank]) : nullptr;
}

TALLY_DEFINE(void, shmem_info_get_version, (int* major, int* minor)) {
  TALLY_SITE(shmem_info_get_version);
  require_pointer(here, {"major", major});
  require_pointer(here, {"minor", minor});
  *major = SHMEM_MAJOR_VERSION;
  *minor = SHMEM_MINOR_VERSION;
}

TALLY_DEFINE(void, shmem_info_get_name, (char* name)) {
  TALLY_SITE(shmem_info_get_name);
  require_pointer(here, {"name", name});
  std::memcpy(name, SHMEM_VENDOR_STRING, sizeof(SHMEM_VENDOR_STRING));
}

// It is there for a profiling tool to replace.
TALLY_DEFINE(void, shmem_pcontrol, (int /*level*/, ...)) {}

// A call by the program, and the checks of its arguments. A bad one ends the job, with a message
// that names the call and the argument.
#pragma once

#include "shmem/entry.hpp"
#include "shmem/runtime.hpp"

namespace tally::detail::shmem {

enum class use : std::uint8_t { read, write };

struct argument {
  const char* name;
  const void* address;
};

[[noreturn]] void refuse(site in, std::string_view fault);
[[noreturn]] void refuse_not_running(site in);

// For a call that programs also make after they finalize, as when they print their number.
const job& job_ever_joined(const char* name, const char* starter);

inline runtime& runtime_for(site in) {
  if (running == nullptr) refuse_not_running(in);
  return *running;
}

inline void require_pointer(site in, argument given) {
  if (given.address == nullptr) refuse(in, std::string(given.name) + " is a null pointer");
}

// The size of that many of the call's elements.
std::size_t bytes_in(site in, std::size_t count, const char* name = "nelems");
// In the world's numbering, from that of the call's context.
int world_pe(site in, int pe);
// With no bytes, any address will do.
location locate(site in, argument given, std::size_t bytes, use purpose);
// For an atomic or a wait.
void require_aligned(site in, argument given, std::size_t width);

const context& context_for(site in);
team_state& team_for(site in, shmem_team_t team, const char* name = "team");

// The common case of all the checks: writable memory on this machine. Otherwise it gives null.
inline std::byte* nearby(site in, const void* address, std::size_t bytes, int pe) {
  const runtime* const own = running;
  if (own == nullptr) return nullptr;
  if (in.ctx != SHMEM_CTX_DEFAULT) {
    const context* const ctx = own->teams.find(in.ctx);
    if (ctx == nullptr || static_cast<std::size_t>(pe) >= ctx->members.size()) return nullptr;
    pe = ctx->members[static_cast<std::size_t>(pe)];
  } else if (pe < 0 || pe >= own->pes.size()) {
    return nullptr;
  }
  const location at = own->memory.find(address, bytes);
  std::byte* const start = own->memory.start_of(pe);
  return at == symmetric_memory::nowhere || start == nullptr ? nullptr : start + at;
}

}  // namespace tally::detail::shmem

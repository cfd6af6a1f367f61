#include "shmem/site.hpp"

#include <fmt/format.h>

#include "core/launchers.hpp"
#include "team/world.hpp"

namespace tally::detail::shmem {
namespace {

std::string caller() {
  if (const job* pes = joined_world()) return fmt::format("PE {}: ", pes->pe());
  const std::optional<int> pe = number_in_environment(pe_variable);
  return pe ? fmt::format("PE {}: ", *pe) : "";
}

}  // namespace

void refuse(site in, std::string_view fault) {
  fail_here(fmt::format("{}{}: {}", caller(), in.name(), fault));
}

void refuse_not_running(site in) {
  fail_here(fmt::format("{}{} was called {}", caller(), in.name(), when_not_running()));
}

const job& job_ever_joined(const char* name, const char* starter) {
  if (const runtime* own = ever_started()) return own->pes;
  fail_here(fmt::format("{}{} was called before {}", caller(), name, starter));
}

std::size_t bytes_in(site in, std::size_t count, const char* name) {
  if (count > PTRDIFF_MAX / in.width()) {
    const auto as_signed = static_cast<std::ptrdiff_t>(count);
    const auto hint = as_signed < 0 ? fmt::format("; as a signed number it is {}", as_signed) : "";
    refuse(in, fmt::format("{} = {} is more than memory holds{}", name, count, hint));
  }
  return count * in.width();
}

const context& context_for(site in) {
  if (const context* ctx = runtime_for(in).teams.find(in.ctx)) return *ctx;
  refuse(in, in.ctx == SHMEM_CTX_INVALID ? "ctx is SHMEM_CTX_INVALID"
                                         : "ctx was destroyed, or never created");
}

team_state& team_for(site in, shmem_team_t team, const char* name) {
  if (team_state* found = runtime_for(in).teams.find(team)) return *found;
  refuse(in, fmt::format(
                 "{} {}", name,
                 team == SHMEM_TEAM_INVALID
                     ? "is SHMEM_TEAM_INVALID, which a split gives to the PEs that it leaves out"
                     : "was destroyed, or never created"));
}

int world_pe(site in, int pe) {
  const context& ctx = context_for(in);
  if (static_cast<std::size_t>(pe) >= ctx.members.size()) {
    refuse(in, fmt::format("pe = {} is out of range: the {} has PEs 0 to {}", pe,
                           ctx.team == SHMEM_TEAM_WORLD ? "job" : "context's team",
                           ctx.members.size() - 1));
  }
  return ctx.members[static_cast<std::size_t>(pe)];
}

location locate(site in, argument given, std::size_t bytes, use purpose) {
  const symmetric_memory& memory = runtime_for(in).memory;
  if (bytes == 0) return 0;
  const location at = memory.find_readable(given.address, bytes);
  if (at < (purpose == use::read ? symmetric_memory::nowhere : symmetric_memory::constant)) {
    return at;
  }
  require_pointer(in, given);
  const std::string what = fmt::format("{} = {}", given.name, given.address);
  if (at != symmetric_memory::nowhere) refuse(in, what + " is a constant");
  if (memory.find_readable(given.address, 1) != symmetric_memory::nowhere) {
    refuse(in, fmt::format("{} bytes from {} run past the end of symmetric memory", bytes, what));
  }
  if (!memory.shares_variables()) refuse(in, what + " is not in the symmetric heap");
  refuse(in, what +
                 " is not symmetric: use memory from shmem_malloc, or a global or static variable "
                 "of the executable");
}

void require_aligned(site in, argument given, std::size_t width) {
  if (reinterpret_cast<std::uintptr_t>(given.address) % width == 0) return;
  refuse(in, fmt::format("{} = {} is not aligned to {} bytes", given.name, given.address, width));
}

}  // namespace tally::detail::shmem

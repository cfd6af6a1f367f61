#include "shmem/gpu/faults.hpp"

#include <fmt/core.h>

#include <bit>

#include "shmem/numbered_teams.hpp"
#include "shmem/runtime.hpp"
#include "team/world.hpp"

namespace tally::detail::shmem {
namespace {

using device::fault;

std::string text_of(const device::fault_report& report, const device::state& own) {
  const std::string number = fmt::format("{} = {}", report.argument, report.value);
  const auto* const address = std::bit_cast<const void*>(report.value);
  const std::string pointer = fmt::format("{} = {}", report.argument, address);
  switch (report.what) {
    case fault::bad_pe:
      return fmt::format("{} is out of range: the job has PEs 0 to {}", number, report.limit - 1);
    case fault::bad_root:
      return fmt::format("{} is out of range: the team has PEs 0 to {}", number, report.limit - 1);
    case fault::bad_team:
      return bad_team_text(report.argument, static_cast<int>(report.value));
    case fault::bad_comparison:
      return number + " is none of the NVSHMEM_CMP_ constants";
    case fault::bad_sig_op:
      return number + " is neither NVSHMEM_SIGNAL_SET nor NVSHMEM_SIGNAL_ADD";
    case fault::bad_stride:
      return number + ", and it must be at least 1";
    case fault::null_pointer:
      return fmt::format("{} is a null pointer", report.argument);
    case fault::outside_own_heap:
      return pointer +
             " is not in the symmetric heap: use memory from nvshmem_malloc, or since the call is "
             "for the PE itself, allow it with TALLY_NVSHMEM_OWN_MEMORY=1";
    case fault::misaligned:
      return fmt::format("{} is not aligned to {} bytes", pointer, report.limit);
    case fault::overlap:
      return pointer + " overlaps the source, and is not exactly in place";
    case fault::no_atomics:
      return number +
             " is on a GPU that this one has no atomics with, as is usual over PCIe: use mpirun "
             "with TALLY_SHARED_MEMORY=0, which has the PEs send messages";
    case fault::different_calls:
      return fmt::format(
          "PE {} made a different collective call, or gave it other sizes or addresses",
          report.value);
    default:
      break;
  }
  if (!own.holds(address, 0)) {
    return pointer + " is not in the symmetric heap: use memory from nvshmem_malloc";
  }
  if (report.limit >= device::too_many) return "it covers more than memory holds, from " + pointer;
  return fmt::format("{} bytes from {} run past the end of the symmetric heap", report.limit,
                     pointer);
}

}  // namespace

void fail_for(const device::fault_report& report, const device::state& own) {
  if (report.what == fault::global_exit) end_job_for_kernel(static_cast<int>(report.value));
  fail_here(fmt::format("PE {}: {}: {}", own.pe, report.call, text_of(report, own)));
}

void require_symmetric(const tally_shmem::origin& in, const char* argument, const void* address,
                       std::size_t count, const device::state& own) {
  const std::size_t bytes = device::times(count, in.width);
  if (bytes == 0 || own.holds(address, bytes)) return;
  device::fault_report report{
      fault::outside_heap, {}, {}, std::bit_cast<std::int64_t>(address), bytes};
  std::string_view(in.name).copy(report.call, device::name_bytes - 1);
  std::string_view(argument).copy(report.argument, device::name_bytes - 1);
  fail_for(report, own);
}

}  // namespace tally::detail::shmem

#include "team/report.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace tally::detail {
namespace {

// What follows "PE 1 is" or "PEs 1, 2 are".
std::string activity(const pe_status& status) {
  const pe_state state = status.state;
  if (state == pe_state::left || state == pe_state::reaped) return "gone";
  if (state == pe_state::starting) return "running, but not yet in shmem_init or tally::world";
  const wait_note& wait = status.wait;
  if (wait.since == 0) return "running";
  const std::string_view call(wait.call, strnlen(wait.call, sizeof(wait.call)));
  const int awaited = wait.awaited;
  if (awaited < 0) return fmt::format("waiting in {}", call);
  return fmt::format("waiting for PE {} in {}", awaited, call);
}

// As in "0-3, 5".
std::string list_of(const std::vector<int>& pes) {
  std::string text;
  for (std::size_t first = 0, last = 0; first < pes.size(); first = ++last) {
    while (last + 1 < pes.size() && pes[last + 1] == pes[last] + 1) ++last;
    text += fmt::format("{}{}", first > 0 ? ", " : "", pes[first]);
    if (last > first) text += fmt::format("-{}", pes[last]);
  }
  return text;
}

}  // namespace

std::string describe_pes(const board& machine) {
  using line = std::pair<std::string, std::vector<int>>;
  std::vector<line> lines;
  for (int slot = 0; slot < machine.count(); ++slot) {
    const std::string doing = activity(machine.status(slot));
    auto same = std::ranges::find(lines, doing, &line::first);
    if (same == lines.end()) same = lines.insert(same, {doing, {}});
    same->second.push_back(machine.status(slot).pe);
  }
  std::string text;
  for (const auto& [doing, pes] : lines) {
    const bool one = pes.size() == 1;
    text +=
        fmt::format("\n  {} {} {} {}", one ? "PE" : "PEs", list_of(pes), one ? "is" : "are", doing);
  }
  return text;
}

bool deadlock_finder::found(clock::time_point now) {
  std::vector<sighting> waits;
  for (int slot = 0; slot < machine_->count(); ++slot) {
    const pe_status& status = machine_->status(slot);
    const sighting wait{status.wait.since, status.wait.polls};
    if (status.state != pe_state::running || wait.since == 0 || !status.wait.only_thread) {
      first_.clear();
      return false;
    }
    waits.push_back(wait);
  }
  if (!std::ranges::equal(waits, first_, {}, &sighting::since, &sighting::since)) {
    first_ = std::move(waits);
    first_at_ = now;
    return false;
  }
  // A PE that a debugger has stopped does not look.
  const auto has_looked = [](std::uint64_t after, std::uint64_t before) {
    return after > before + 100;
  };
  return now - first_at_ >= std::chrono::seconds(1) &&
         std::ranges::equal(waits, first_, has_looked, &sighting::polls, &sighting::polls);
}

}  // namespace tally::detail

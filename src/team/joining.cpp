#include "team/joining.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <numeric>

#include "core/launchers.hpp"

namespace tally::detail {
namespace {

template <class T>
std::vector<T> gather_over(network& wire, const T& mine) {
  std::vector<T> all(static_cast<std::size_t>(wire.size()));
  wire.gather(bytes_of(mine), all.data());
  return all;
}

}  // namespace

std::unique_ptr<job> join_tally_run() {
  const std::optional<std::string> text = environment(job_variable);
  if (!text) return nullptr;
  const std::optional<board::address> at = address_in(*text);
  std::optional<board> shared = at ? board::find(*at) : std::nullopt;
  const std::optional<int> pe = number_in_environment(pe_variable);
  if (!shared || !pe || *pe >= shared->count()) {
    throw exception(failure::team,
                    fmt::format("cannot reach the `tally run` that {} and {} speak of: it has "
                                "ended, or belongs to another user or container; unset {} to run "
                                "alone",
                                job_variable, pe_variable, job_variable));
  }
  // A program that a PE starts inherits its environment, but is not that PE.
  const pe_status& status = shared->status(*pe);
  const pid_t holder = status.process;
  if (status.state == pe_state::running && holder != getpid() && kill(holder, 0) == 0) {
    return join_apart(nullptr);
  }
  const auto count = static_cast<std::size_t>(shared->count());
  return std::make_unique<job>(*pe, std::vector<int>(count, 0), std::move(*shared), nullptr);
}

std::unique_ptr<job> join_over(std::unique_ptr<network> wire) {
  const int pe = wire->rank();
  const int first = wire->first_on_machine();
  const std::vector<int> machines = gather_over(*wire, first);
  std::optional<board> shared;
  if (pe == first) shared.emplace(static_cast<int>(std::ranges::count(machines, first)), 0);
  const auto addresses = gather_over(*wire, shared ? shared->where() : board::address{});
  if (pe != first) shared = board::find(addresses[static_cast<std::size_t>(first)]);
  // PEs in containers of their own cannot open each other's files.
  const bool shares = shared && environment("TALLY_SHARED_MEMORY") != "0";
  const std::vector<int> answers = gather_over(*wire, shares ? 1 : 0);
  if (!shared || std::ranges::count(answers, 0) > 0) return join_apart(std::move(wire));
  return std::make_unique<job>(pe, machines, std::move(*shared), std::move(wire));
}

std::unique_ptr<job> join_apart(std::unique_ptr<network> wire) {
  std::vector<int> machines(wire ? static_cast<std::size_t>(wire->size()) : 1);
  std::iota(machines.begin(), machines.end(), 0);
  const int pe = wire ? wire->rank() : 0;
  return std::make_unique<job>(pe, machines, board(1, 0), std::move(wire));
}

}  // namespace tally::detail

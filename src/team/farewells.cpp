#include "team/farewells.hpp"

namespace tally::detail {
namespace {

struct kept_job {
  std::shared_ptr<job> pes;
  std::vector<int> neighbours;  // once this PE has left, those that have not
};

struct registry {
  std::recursive_mutex mutex;
  std::vector<kept_job> jobs;
  bool hooked = false;
};

registry& all() {
  static auto* const only = new registry;  // it is used at exit
  return *only;
}

void drop_finished() {
  for (kept_job& kept : all().jobs) {
    if (!kept.pes->closed) continue;
    std::erase_if(kept.neighbours, [&](int pe) { return has_said_goodbye(*kept.pes, pe); });
  }
  std::erase_if(all().jobs,
                [](const kept_job& kept) { return kept.pes->closed && kept.neighbours.empty(); });
}

void nap() { std::this_thread::sleep_for(std::chrono::microseconds(200)); }

void leave_all() {
  const std::scoped_lock lock(all().mutex);
  for (const kept_job& kept : all().jobs) leave(*kept.pes);
  for (drop_finished(); !all().jobs.empty(); drop_finished()) nap();
}

}  // namespace

void keep_until_farewell(mpi_module& mpi, std::shared_ptr<job> pes, const group& everyone) {
  const std::scoped_lock lock(all().mutex);
  if (!std::exchange(all().hooked, true)) mpi.at_finalize(leave_all);
  drop_finished();
  all().jobs.push_back({std::move(pes), everyone.far_neighbours()});
}

void await_all_leaving(const job& world) {
  leave_all();
  for (transfer all = world.wire()->start_barrier(); !world.wire()->finished(all);) nap();
}

void leave(job& pes) {
  const std::scoped_lock lock(all().mutex);
  if (pes.closed.exchange(true)) return;
  pes.status().state = pe_state::left;
  for (const kept_job& kept : all().jobs) {
    if (kept.pes.get() == &pes) say_goodbye(pes, kept.neighbours);
  }
}

}  // namespace tally::detail

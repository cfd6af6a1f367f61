#include "shmem/departure_notice.hpp"

#include <fmt/core.h>

#include "team/waiter.hpp"

namespace tally::detail::shmem {

void departure_notice::look(const job& pes) {
  const clock::time_point now = clock::now();
  if (now < next_look_ || wait_report_time() == clock::duration{}) return;
  next_look_ = now + std::chrono::milliseconds(250);
  int gone = 0;
  while (gone < pes.size() && (gone == pes.pe() || !pes.is_gone(gone))) ++gone;
  if (gone == pes.size()) return;
  if (!gone_since_) gone_since_ = now;
  if (now - *gone_since_ < wait_report_time()) return;
  next_look_ = clock::time_point::max();
  if (!pes.machine().claim_report(wait_report_time())) return;
  tell_user(fmt::format(
      "PE {} has exited without finalizing, and PE {} is still running: if it polls for what that "
      "PE was to do, the job will never end",
      gone, pes.pe()));
}

}  // namespace tally::detail::shmem

// Reports a wait inside MPI, where no waiter can look.
#pragma once

#include <future>

#include "team/waiter.hpp"

namespace tally::detail {

// If it lasts as long as a wait that is reported, it tells the user once.
class long_wait_notice {
 public:
  // `text` gets the seconds, and gives the message, or nothing for silence.
  explicit long_wait_notice(const std::function<std::string(double)>& text) {
    if (wait_report_time() == clock::duration::zero()) return;
    thread_ = background_thread([text, ended = ended_.get_future().share()] {
      if (ended.wait_for(wait_report_time()) == std::future_status::ready) return;
      const std::string message = text(std::chrono::duration<double>(wait_report_time()).count());
      if (!message.empty()) tell_user(message);
    });
  }
  ~long_wait_notice() {
    ended_.set_value();
    if (thread_.joinable()) thread_.join();
  }
  long_wait_notice(const long_wait_notice&) = delete;
  long_wait_notice& operator=(const long_wait_notice&) = delete;

 private:
  std::promise<void> ended_;
  std::thread thread_;
};

}  // namespace tally::detail

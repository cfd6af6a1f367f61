#include "process/signals.hpp"

#include <fmt/core.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <mutex>
#include <stdexcept>

namespace tally::process {
namespace {

constexpr std::array ending_signals{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

std::atomic<int> pending_signal;

std::mutex deferral_lock;  // guards the next two
int deferrals = 0;
std::array<struct sigaction, ending_signals.size()> former_actions;

}  // namespace

deferred_signals::deferred_signals() {
  const std::scoped_lock lock(deferral_lock);
  if (deferrals++ > 0) return;
  struct sigaction defer{};
  defer.sa_handler = [](int signal) { pending_signal = signal; };
  defer.sa_flags = SA_RESTART;
  for (std::size_t i = 0; i < ending_signals.size(); ++i) {
    sigaction(ending_signals[i], nullptr, &former_actions[i]);
    if (former_actions[i].sa_handler != SIG_IGN) sigaction(ending_signals[i], &defer, nullptr);
  }
}

deferred_signals::~deferred_signals() {
  const std::scoped_lock lock(deferral_lock);
  if (--deferrals > 0) return;
  for (std::size_t i = 0; i < ending_signals.size(); ++i) {
    sigaction(ending_signals[i], &former_actions[i], nullptr);
  }
  if (const int signal = pending_signal.exchange(0)) raise(signal);
}

void throw_if_interrupted() {
  if (pending_signal != 0) throw std::runtime_error("the work was interrupted: run it again");
}

void keep_child_statuses() {
  struct sigaction action{};
  sigaction(SIGCHLD, nullptr, &action);
  if (action.sa_handler == SIG_IGN) (void)std::signal(SIGCHLD, SIG_DFL);
}

std::string signal_text(int signal) {
  const char* name = sigabbrev_np(signal);
  if (name == nullptr) return fmt::format("signal {}", signal);
  return fmt::format("SIG{} ({})", name, sigdescr_np(signal));
}

}  // namespace tally::process

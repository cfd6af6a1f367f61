// Signals, as a process that runs others needs them.
#pragma once

#include <string>

namespace tally::process {

// While any exists, a signal that would end this process only makes throw_if_interrupted throw,
// so that destructors can clean up. The signal takes its course when the last is gone.
class deferred_signals {
 public:
  deferred_signals();
  deferred_signals(const deferred_signals&) = delete;
  deferred_signals& operator=(const deferred_signals&) = delete;
  ~deferred_signals();
};

// Throws std::runtime_error if a signal is waiting.
void throw_if_interrupted();

// Stops ignoring SIGCHLD, if this process was started so, since that discards exit statuses.
void keep_child_statuses();

// As in "SIGSEGV (Segmentation fault)".
std::string signal_text(int signal);

}  // namespace tally::process

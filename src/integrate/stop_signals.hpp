// Turns SIGTERM and SIGINT into a request to stop, for as long as any of these lives.
#pragma once

namespace tally::detail {

// A signal that the program ignores stays ignored, and a handler of its own still runs.
class stop_signals {
 public:
  stop_signals();
  ~stop_signals();
  stop_signals(const stop_signals&) = delete;
  stop_signals& operator=(const stop_signals&) = delete;

  // Whether one has come since this was made.
  [[nodiscard]] bool received() const;

 private:
  unsigned count_before_;
};

}  // namespace tally::detail

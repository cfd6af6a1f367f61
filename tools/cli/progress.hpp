#pragma once

#include <chrono>
#include <tally/core.hpp>

namespace tally::cli {

// A bar on standard error, if that is a terminal and the run is long. It erases itself.
class progress_bar {
 public:
  progress_bar(index_t total, bool wanted);
  ~progress_bar();
  progress_bar(const progress_bar&) = delete;
  progress_bar& operator=(const progress_bar&) = delete;

  void show(index_t done);
  [[nodiscard]] double seconds() const;

 private:
  index_t total_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double next_draw_ = 0.5;  // seconds; a shorter run shows no bar
  bool on_terminal_;
  std::size_t drawn_width_ = 0;
};

}  // namespace tally::cli

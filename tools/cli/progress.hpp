#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>

namespace tally::cli {

// A bar on standard error, if that is a terminal and the run is long. It erases itself.
class progress_bar {
 public:
  explicit progress_bar(bool wanted);
  ~progress_bar();
  progress_bar(const progress_bar&) = delete;
  progress_bar& operator=(const progress_bar&) = delete;

  // `share` of the work is done. It calls `note`, for text to follow the bar, only when it draws.
  void show(double share, const std::function<std::string()>& note = nullptr);
  [[nodiscard]] double seconds() const;

 private:
  struct moment {
    double seconds;
    double share;
  };

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double next_draw_ = 0.5;  // seconds; a shorter run shows no bar
  // The pace is measured from here, since a resumed run starts with part of its work done.
  std::optional<moment> first_;
  bool on_terminal_;
  std::size_t drawn_width_ = 0;
};

}  // namespace tally::cli

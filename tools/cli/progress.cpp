#include "progress.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

namespace tally::cli {
namespace {

std::string rough_duration(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", seconds);
  if (seconds < 6000) return fmt::format("{:.0f} min", seconds / 60);
  if (seconds < 172'800) return fmt::format("{:.1f} h", seconds / 3600);
  return fmt::format("{:.0f} days", seconds / 86'400);
}

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col : 80;
}

}  // namespace

progress_bar::progress_bar(bool wanted) : on_terminal_(wanted && isatty(STDERR_FILENO) != 0) {}

progress_bar::~progress_bar() {
  if (drawn_width_ > 0) std::cerr << '\r' << std::string(drawn_width_, ' ') << '\r';
}

double progress_bar::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void progress_bar::show(double share, const std::function<std::string()>& note) {
  if (!on_terminal_ || share < 0 || share >= 1) return;
  const double elapsed = seconds();
  if (!first_ || share < first_->share) first_ = {elapsed, share};
  if (elapsed < next_draw_) return;
  next_draw_ = elapsed + 0.1;
  const int cells = note ? 20 : 30;  // so that either line fits in 80 columns
  std::string line = fmt::format("{:3}% [{:{}}]", static_cast<int>(100 * share),
                                 std::string(static_cast<std::size_t>(share * cells), '#'), cells);
  if (share > first_->share) {
    const double pace = (elapsed - first_->seconds) / (share - first_->share);
    line += fmt::format(" {} left", rough_duration(pace * (1 - share)));
  }
  if (note) line += "  " + note();
  // Cover the last line, and never wrap.
  drawn_width_ = std::min(std::max(drawn_width_, line.size()), terminal_columns() - 1);
  line.resize(drawn_width_, ' ');
  std::cerr << '\r' + line;
}

}  // namespace tally::cli

#include "progress.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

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

progress_bar::progress_bar(index_t total, bool wanted)
    : total_(total), on_terminal_(wanted && isatty(STDERR_FILENO) != 0) {}

progress_bar::~progress_bar() {
  if (drawn_width_ > 0) std::cerr << '\r' << std::string(drawn_width_, ' ') << '\r';
}

double progress_bar::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void progress_bar::show(index_t done) {
  const double elapsed = seconds();
  if (!on_terminal_ || elapsed < next_draw_ || done == total_) return;
  next_draw_ = elapsed + 0.1;
  constexpr int cells = 30;
  const double share = static_cast<double>(done) / static_cast<double>(total_);
  std::string line = fmt::format("{:3}% [{:{}}] {} left", static_cast<int>(100 * share),
                                 std::string(static_cast<std::size_t>(share * cells), '#'), cells,
                                 rough_duration(elapsed * (1 - share) / share));
  // Cover the last line, and never wrap.
  drawn_width_ = std::min(std::max(drawn_width_, line.size()), terminal_columns() - 1);
  line.resize(drawn_width_, ' ');
  std::cerr << '\r' + line;
}

}  // namespace tally::cli

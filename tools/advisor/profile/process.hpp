// Runs other programs, and leaves nothing behind them, even after Ctrl-C.
#pragma once

#include <sys/types.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace tally::advisor {

// A temporary folder. While it exists, a signal that would end this process only makes
// child::wait throw. The signal takes its course once the folder is gone.
class scratch_folder {
 public:
  scratch_folder();
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  static constexpr std::array ending_signals{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

  void hand_back_signals();

  std::array<struct sigaction, ending_signals.size()> former_actions_{};
  std::filesystem::path path_;
};

class descriptor {
 public:
  // Throws for a negative number, with errno's text.
  explicit descriptor(int number);
  descriptor(descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  ~descriptor() { close(); }

  static descriptor create(const std::filesystem::path& file);

  [[nodiscard]] int get() const { return number_; }
  void close();

 private:
  int number_;
};

struct pipe_ends {
  descriptor read, write;
};

pipe_ends make_pipe();

struct launch {
  std::vector<std::string> words;  // the first is looked for in PATH
  int input = STDIN_FILENO;
  int output = STDERR_FILENO;
  int errors = STDERR_FILENO;
};

// A process, and those that it starts. If nothing waits for it, they are all stopped.
class child {
 public:
  // Throws std::system_error if the program cannot be started.
  explicit child(launch how);
  child(const child&) = delete;
  child& operator=(const child&) = delete;
  ~child();

  // Returns whether it succeeded.
  bool wait();

  // Of the processes that wait() has seen, which are all but the briefest.
  [[nodiscard]] const std::map<pid_t, std::filesystem::path>& programs() const { return programs_; }
  [[nodiscard]] double user_seconds() const { return user_seconds_; }

 private:
  bool has_ended();
  void survey_family();

  pid_t pid_ = 0;  // until it has ended
  bool succeeded_ = false;
  double user_seconds_ = 0;
  std::set<pid_t> family_;
  std::set<pid_t> strangers_;
  std::map<pid_t, std::filesystem::path> programs_;
};

}  // namespace tally::advisor

// Runs other programs, and leaves nothing behind them, even after Ctrl-C.
#pragma once

#include <sys/types.h>
#include <unistd.h>

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "process/signals.hpp"

namespace tally::process {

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
  deferred_signals signals_;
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

// Names and values, which add to this process's environment or take the place of its own.
using variables = std::map<std::string, std::string>;

struct launch {
  std::vector<std::string> words;  // the first is looked for in PATH
  int input = STDIN_FILENO;
  int output = STDERR_FILENO;
  int errors = STDERR_FILENO;
  variables environment = {};            // NOLINT(readability-redundant-member-init)
  std::filesystem::path directory = {};  // if empty, this process's
  // In a process group of its own, its family is found without watching, orphans included. But it
  // cannot read the terminal, and Ctrl-C reaches it only through deferred_signals.
  bool own_group = false;
};

// A process, and those that it starts. If nothing waits for it, they are all stopped. So is what
// remains of its own group, in any case.
class child {
 public:
  // Throws std::system_error if the program cannot be started.
  explicit child(launch how);
  child(const child&) = delete;
  child& operator=(const child&) = delete;
  ~child();

  // Watches its family until it ends, and returns whether it succeeded.
  bool wait();
  // Its status as waitpid gives it, if it has ended. It neither blocks nor watches.
  std::optional<int> status();
  // A descriptor that becomes readable when it ends. Linux has none before 5.3.
  [[nodiscard]] std::optional<descriptor> end_notice() const;

  // Of the processes that wait() has seen, which are all but the briefest.
  [[nodiscard]] const std::map<pid_t, std::filesystem::path>& programs() const { return programs_; }
  [[nodiscard]] double user_seconds() const { return user_seconds_; }

 private:
  void survey_family();

  pid_t pid_ = 0;    // until it has ended
  pid_t group_ = 0;  // if it has its own
  int status_ = 0;
  double user_seconds_ = 0;
  std::set<pid_t> family_;
  std::set<pid_t> strangers_;
  std::map<pid_t, std::filesystem::path> programs_;
};

}  // namespace tally::process

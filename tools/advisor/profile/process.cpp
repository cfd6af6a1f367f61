#include "profile/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <atomic>
#include <chrono>
#include <fstream>
#include <thread>

namespace tally::advisor {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

// A process that lives for less than this has no samples to speak of.
constexpr auto look_interval = 10ms;
constexpr auto time_to_stop = 2s;

std::atomic<int> pending_signal;

[[noreturn]] void fail(int error, const std::string& what) {
  throw std::system_error(error, std::generic_category(), what);
}

// 0 for a process that has gone.
pid_t parent_of(pid_t process) {
  std::ifstream status(fmt::format("/proc/{}/status", process));
  constexpr std::string_view label = "PPid:";
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(label)) return std::stoi(line.substr(label.size()));
  }
  return 0;
}

std::set<pid_t> all_processes() {
  std::set<pid_t> found;
  std::error_code error;
  for (fs::directory_iterator entry("/proc", error), end; entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (name.front() >= '1' && name.front() <= '9') found.insert(std::stoi(name));
  }
  return found;
}

}  // namespace

scratch_folder::scratch_folder() {
  std::error_code error;
  const fs::path parent = fs::temp_directory_path(error);
  std::string name = error ? "" : fs::absolute(parent) / "tally-profile-XXXXXX";

  struct sigaction defer{};
  defer.sa_handler = [](int signal) { pending_signal = signal; };
  defer.sa_flags = SA_RESTART;
  for (std::size_t i = 0; i < ending_signals.size(); ++i) {
    sigaction(ending_signals[i], nullptr, &former_actions_[i]);
    if (former_actions_[i].sa_handler != SIG_IGN) sigaction(ending_signals[i], &defer, nullptr);
  }

  if (error || mkdtemp(name.data()) == nullptr) {
    hand_back_signals();
    throw std::runtime_error(
        "cannot make a temporary folder for the profile: set TMPDIR to one that you can write to");
  }
  path_ = name;
}

scratch_folder::~scratch_folder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  hand_back_signals();
}

void scratch_folder::hand_back_signals() {
  for (std::size_t i = 0; i < ending_signals.size(); ++i) {
    sigaction(ending_signals[i], &former_actions_[i], nullptr);
  }
  if (const int signal = pending_signal.exchange(0)) raise(signal);
}

descriptor::descriptor(int number) : number_(number) {
  if (number < 0) fail(errno, "cannot open a file for the profile");
}

descriptor descriptor::create(const fs::path& file) {
  return descriptor(open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
}

void descriptor::close() {
  if (number_ >= 0) ::close(std::exchange(number_, -1));
}

pipe_ends make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail(errno, "cannot make a pipe for the profile");
  // The most that Linux grants by default. If it grants less, the writer only waits more often.
  fcntl(ends[0], F_SETPIPE_SZ, 1 << 20);
  return {descriptor(ends[0]), descriptor(ends[1])};
}

child::child(launch how) {
  std::vector<char*> words;
  words.reserve(how.words.size() + 1);
  for (std::string& word : how.words) words.push_back(word.data());
  words.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  int error = posix_spawn_file_actions_init(&actions);
  if (error != 0) fail(error, "cannot start " + how.words.front());
  for (const auto& [from, to] :
       {std::pair(how.input, STDIN_FILENO), std::pair(how.output, STDOUT_FILENO),
        std::pair(how.errors, STDERR_FILENO)}) {
    if (error == 0 && from != to) error = posix_spawn_file_actions_adddup2(&actions, from, to);
  }
  if (error == 0) error = posix_spawnp(&pid_, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail(error, "cannot start " + how.words.front());
  family_.insert(pid_);
}

child::~child() {
  if (pid_ == 0) return;
  const auto signal_family = [&](int signal) {
    survey_family();
    for (const pid_t member : family_) kill(member, signal);
  };
  signal_family(SIGTERM);
  const auto deadline = std::chrono::steady_clock::now() + time_to_stop;
  while (!has_ended() || !family_.empty()) {
    if (std::chrono::steady_clock::now() > deadline) break;
    std::this_thread::sleep_for(look_interval);
    survey_family();
  }
  signal_family(SIGKILL);
  if (pid_ != 0) waitpid(pid_, nullptr, 0);
}

bool child::wait() {
  while (pending_signal == 0) {
    if (has_ended()) return succeeded_;
    survey_family();
    std::this_thread::sleep_for(look_interval);
  }
  throw std::runtime_error("the profile was interrupted: run it again");
}

bool child::has_ended() {
  if (pid_ == 0) return true;
  int status = 0;
  rusage usage{};
  // It fails only if our own parent had SIGCHLD ignored, and then the child has ended.
  if (wait4(pid_, &status, WNOHANG, &usage) == 0) return false;
  pid_ = 0;
  succeeded_ = status == 0;
  user_seconds_ = double(usage.ru_utime.tv_sec) + 1e-6 * double(usage.ru_utime.tv_usec);
  return true;
}

// Asks only new processes for their parents. Numbers rise, so a parent comes before its children.
void child::survey_family() {
  const std::set<pid_t> alive = all_processes();
  if (alive.empty()) return;  // there is no /proc
  const auto has_gone = [&](pid_t process) { return !alive.contains(process); };
  std::erase_if(family_, has_gone);
  std::erase_if(strangers_, has_gone);
  for (const pid_t process : alive) {
    if (family_.contains(process) || strangers_.contains(process)) continue;
    (family_.contains(parent_of(process)) ? family_ : strangers_).insert(process);
  }
  for (const pid_t member : family_) {
    std::error_code error;
    fs::path program = fs::read_symlink(fmt::format("/proc/{}/exe", member), error);
    if (!error) programs_[member] = std::move(program);
  }
}

}  // namespace tally::advisor

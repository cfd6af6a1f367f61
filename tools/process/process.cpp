#include "process/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>
#include <chrono>
#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>

namespace tally::process {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

// A process that lives for less than this has no samples to speak of.
constexpr auto look_interval = 10ms;
constexpr auto time_to_stop = 2s;

[[noreturn]] void fail(int error, const std::string& what) {
  throw std::system_error(error, std::generic_category(), what);
}

struct kinship {
  pid_t parent = 0;
  pid_t group = 0;
};

// Nothing for a process that has ended, even if nobody has collected its status.
std::optional<kinship> kinship_of(pid_t process) {
  std::string text;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", process)), text, '\0');
  // The fields follow the program's name, which is in brackets and may hold any character.
  std::istringstream fields(text.substr(text.rfind(')') + 1));
  char state = 0;
  kinship found;
  if (!(fields >> state >> found.parent >> found.group) || state == 'Z') return std::nullopt;
  return found;
}

std::vector<std::string> environment_with(const variables& changes) {
  std::vector<std::string> entries;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!changes.contains(text.substr(0, text.find('=')))) entries.push_back(text);
  }
  for (const auto& [name, value] : changes) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Returns an error number, or 0.
int spawn(launch& how, const posix_spawn_file_actions_t& actions, pid_t& process) {
  std::vector<std::string> environment = environment_with(how.environment);
  posix_spawnattr_t attributes;
  int error = posix_spawnattr_init(&attributes);
  if (error != 0) return error;
  if (how.own_group) error = posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  if (error == 0) {
    error = posix_spawnp(&process, how.words.front().c_str(), &actions, &attributes,
                         pointers_to(how.words).data(), pointers_to(environment).data());
  }
  posix_spawnattr_destroy(&attributes);
  return error;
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
  std::string name = error ? "" : fs::absolute(parent) / "tally-scratch-XXXXXX";
  if (error || mkdtemp(name.data()) == nullptr) {
    throw std::runtime_error(
        "cannot make a temporary folder: set TMPDIR to one that you can write to");
  }
  path_ = name;
}

scratch_folder::~scratch_folder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

descriptor::descriptor(int number) : number_(number) {
  if (number < 0) fail(errno, "cannot open a file");
}

descriptor descriptor::create(const fs::path& file) {
  return descriptor(open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
}

void descriptor::close() {
  if (number_ >= 0) ::close(std::exchange(number_, -1));
}

pipe_ends make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail(errno, "cannot make a pipe");
  // The most that Linux grants by default. If it grants less, the writer only waits more often.
  fcntl(ends[0], F_SETPIPE_SZ, 1 << 20);
  return {descriptor(ends[0]), descriptor(ends[1])};
}

child::child(launch how) {
  keep_child_statuses();
  posix_spawn_file_actions_t actions;
  int error = posix_spawn_file_actions_init(&actions);
  if (error != 0) fail(error, "cannot start " + how.words.front());
  for (const auto& [from, to] :
       {std::pair(how.input, STDIN_FILENO), std::pair(how.output, STDOUT_FILENO),
        std::pair(how.errors, STDERR_FILENO)}) {
    if (error == 0 && from != to) error = posix_spawn_file_actions_adddup2(&actions, from, to);
  }
  if (error == 0 && !how.directory.empty()) {
    error = posix_spawn_file_actions_addchdir_np(&actions, how.directory.c_str());
  }
  if (error == 0) error = spawn(how, actions, pid_);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail(error, "cannot start " + how.words.front());
  family_.insert(pid_);
  if (how.own_group) group_ = pid_;
}

child::~child() {
  if (pid_ == 0 && (group_ == 0 || kill(-group_, 0) != 0)) return;
  const auto signal_family = [&](int signal) {
    survey_family();
    for (const pid_t member : family_) kill(member, signal);
  };
  signal_family(SIGTERM);
  const auto deadline = std::chrono::steady_clock::now() + time_to_stop;
  while (!status() || !family_.empty()) {
    if (std::chrono::steady_clock::now() > deadline) break;
    std::this_thread::sleep_for(look_interval);
    survey_family();
    std::erase_if(family_, [](pid_t member) { return !kinship_of(member); });
  }
  signal_family(SIGKILL);
  if (group_ != 0) kill(-group_, SIGKILL);  // any that started after the survey
  if (pid_ != 0) waitpid(pid_, nullptr, 0);
}

bool child::wait() {
  for (;;) {
    throw_if_interrupted();
    if (status()) return status_ == 0;
    survey_family();
    std::this_thread::sleep_for(look_interval);
  }
}

std::optional<descriptor> child::end_notice() const {
  const auto number = static_cast<int>(syscall(SYS_pidfd_open, pid_, 0));
  if (number < 0) return std::nullopt;
  return descriptor(number);
}

std::optional<int> child::status() {
  if (pid_ == 0) return status_;
  rusage usage{};
  const pid_t ended = wait4(pid_, &status_, WNOHANG, &usage);
  if (ended == 0) return std::nullopt;
  if (ended < 0) status_ = W_EXITCODE(EXIT_FAILURE, 0);  // its fate is unknown, so not a success
  pid_ = 0;
  user_seconds_ = double(usage.ru_utime.tv_sec) + 1e-6 * double(usage.ru_utime.tv_usec);
  return status_;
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
    const std::optional<kinship> kin = kinship_of(process);
    const bool belongs =
        kin && (family_.contains(kin->parent) || (group_ != 0 && kin->group == group_));
    (belongs ? family_ : strangers_).insert(process);
  }
  for (const pid_t member : family_) {
    std::error_code error;
    fs::path program = fs::read_symlink(fmt::format("/proc/{}/exe", member), error);
    if (!error) programs_[member] = std::move(program);
  }
}

}  // namespace tally::process

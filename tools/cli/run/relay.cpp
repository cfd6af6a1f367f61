#include "run/relay.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

namespace tally::cli {
namespace {

using detail::checked;
using detail::descriptor;
using namespace std::chrono_literals;

constexpr std::size_t longest_line = std::size_t{16} << 20;
// A terminal shows a prompt or a progress bar after this long, without its line's end.
constexpr auto time_for_prompt = 100ms;

bool are_one_file(int one, int other) {
  struct stat a{};
  struct stat b{};
  return fstat(one, &a) == 0 && fstat(other, &b) == 0 && a.st_dev == b.st_dev &&
         a.st_ino == b.st_ino;
}

descriptor copy_of(int stream) {
  return descriptor(checked(fcntl(stream, F_DUPFD_CLOEXEC, 3), "open a file"));
}

// Returns errno, or 0.
int write_all(const descriptor& file, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(file.get(), text.data(), text.size());
    pollfd room{file.get(), POLLOUT, 0};
    if (written >= 0) {
      text.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno != EAGAIN || poll(&room, 1, -1) < 0) {
      return errno;
    }
  }
  return 0;
}

}  // namespace

pipe_ends make_pipe() {
  int ends[2];
  checked(pipe2(ends, O_CLOEXEC), "open a pipe");
  return {descriptor(ends[0]), descriptor(ends[1])};
}

output_relay::output_relay()
    : output_{copy_of(STDOUT_FILENO), isatty(STDOUT_FILENO) != 0},
      errors_{copy_of(STDERR_FILENO), isatty(STDERR_FILENO) != 0},
      has_one_outlet_(are_one_file(STDOUT_FILENO, STDERR_FILENO)) {}

descriptor output_relay::add_source(outlet& to) {
  pipe_ends ends = make_pipe();
  checked(fcntl(ends.read.get(), F_SETFL, O_NONBLOCK), "open a pipe");
  sources_.push_back({static_cast<int>(sources_.size()), std::move(ends.read), &to, {}, {}});
  return std::move(ends.write);
}

output_relay::inlet output_relay::add_inlet() {
  return {add_source(output_), has_one_outlet_ ? descriptor() : add_source(errors_)};
}

void output_relay::inlet::connect() const {
  checked(dup2(output.get(), STDOUT_FILENO), "redirect output");
  checked(dup2((errors.is_open() ? errors : output).get(), STDERR_FILENO), "redirect output");
}

void output_relay::start() {
  const inlet own = add_inlet();
  thread_ = detail::background_thread([this] { run(); });
  own.connect();
}

int output_relay::finish() {
  if (thread_.joinable()) {
    stop_.write = descriptor();
    thread_.join();
    dup2(output_.file.get(), STDOUT_FILENO);
    dup2(errors_.file.get(), STDERR_FILENO);
  }
  return output_.error != 0 ? output_.error : errors_.error;
}

// Once a write has failed, closing the pipe tells the PE, as a shell's pipe would.
void output_relay::pass_on(source& from, std::size_t size) {
  outlet& to = *from.to;
  if (size == 0) return;
  if (to.error == 0 && to.open_line >= 0 && to.open_line != from.number) {
    to.error = write_all(to.file, "\n");
  }
  if (to.error == 0) to.error = write_all(to.file, {from.held.data(), size});
  to.open_line = from.held[size - 1] == '\n' ? -1 : from.number;
  from.held.erase(0, size);
  if (to.error == EPIPE) from.pipe = descriptor();
}

// Returns whether there was anything.
bool output_relay::read_from(source& from) {
  char block[1 << 16];
  const ssize_t count = read(from.pipe.get(), block, sizeof(block));
  if (count == 0) {
    from.pipe = descriptor();
    pass_on(from, from.held.size());
  }
  if (count <= 0) return false;
  const std::string_view fresh(block, static_cast<std::size_t>(count));
  from.held += fresh;
  from.last_read = detail::clock::now();
  if (const std::size_t end = fresh.rfind('\n'); end != std::string_view::npos) {
    pass_on(from, from.held.size() - fresh.size() + end + 1);
  }
  if (from.held.size() >= longest_line) pass_on(from, from.held.size());
  return true;
}

void output_relay::run() {
  std::vector<pollfd> watched;
  do {
    watched.clear();
    for (const source& each : sources_) watched.push_back({each.pipe.get(), POLLIN, 0});
    watched.push_back({stop_.read.get(), POLLIN, 0});
    poll(watched.data(), watched.size(), time_for_prompt.count());
    const auto now = detail::clock::now();
    for (source& each : sources_) {
      if (watched[static_cast<std::size_t>(each.number)].revents != 0) read_from(each);
      if (each.to->is_terminal && now - each.last_read >= time_for_prompt) {
        pass_on(each, each.held.size());
      }
    }
  } while (watched.back().revents == 0);
  for (source& each : sources_) {
    while (read_from(each)) {
    }
    pass_on(each, each.held.size());
  }
}

}  // namespace tally::cli

#include "team/board.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <bit>
#include <climits>
#include <sstream>

namespace tally::detail {
namespace {

// Raise it with any change to what the board holds.
constexpr int board_format = 1;
constexpr std::size_t statuses_at = 256;

descriptor nameless_file(std::size_t size) {
  descriptor file(checked(memfd_create("tally", MFD_CLOEXEC), "make shared memory"));
  // A program that starts with a standard stream closed must not print into the board.
  if (file.get() <= STDERR_FILENO) {
    file = descriptor(checked(fcntl(file.get(), F_DUPFD_CLOEXEC, 3), "make shared memory"));
  }
  checked(ftruncate(file.get(), static_cast<off_t>(size)), "size the shared memory");
  return file;
}

}  // namespace

std::size_t board::pairs_at(int count) {
  static_assert(sizeof(header) <= statuses_at);
  return round_up(statuses_at + (static_cast<std::size_t>(count) * sizeof(pe_status)), page_size());
}

// Only the mailboxes in use take memory, and a PE writes to few others.
std::size_t board::size_for(int count) {
  const auto pes = static_cast<std::size_t>(count);
  return round_up(pairs_at(count) + (pes * pes * sizeof(pe_pair)), page_size());
}

board::board(descriptor file, int count)
    : file_(std::move(file)),
      memory_(file_, 0, size_for(count)),
      header_(reinterpret_cast<header*>(memory_.data())),
      statuses_(reinterpret_cast<pe_status*>(memory_.data() + statuses_at)),
      pairs_(reinterpret_cast<pe_pair*>(memory_.data() + pairs_at(count))) {}

board::board(int count, pid_t launcher) : board(nameless_file(size_for(count)), count) {
  checked(getrandom(&header_->secret, sizeof(header_->secret), 0), "draw a random number");
  header_->format = board_format;
  header_->count = count;
  header_->launcher = launcher;
  for (int slot = 0; slot < count; ++slot) status(slot).pe = slot;
}

board::address board::where() const { return {getpid(), file_.get(), header_->secret}; }

std::optional<board> board::find(const address& at) {
  const auto attach = [&](descriptor file) -> std::optional<board> {
    struct {
      std::uint64_t secret;
      int format;
      int count;
    } start{};
    if (pread(file.get(), &start, sizeof(start), 0) != sizeof(start)) return std::nullopt;
    if (start.secret != at.secret) return std::nullopt;
    if (start.format != board_format) {
      throw exception(failure::team,
                      "the launcher and this program have different versions of tally: start it "
                      "with the `tally run` that it was built against");
    }
    return board(std::move(file), start.count);
  };
  // The file may have been inherited. If a script has closed it, its owner still has it.
  if (auto inherited = attach(descriptor(fcntl(at.file, F_DUPFD_CLOEXEC, 3)))) return inherited;
  const std::string path = fmt::format("/proc/{}/fd/{}", at.process, at.file);
  struct stat facts{};
  if (stat(path.c_str(), &facts) != 0 || !S_ISREG(facts.st_mode)) return std::nullopt;
  return attach(descriptor(open(path.c_str(), O_RDWR | O_CLOEXEC)));
}

// One word holds both fields, and is never zero.
bool board::claim_ending(ending how) const {
  std::uint64_t none = 0;
  how.slot += 2;
  return header_->ending.compare_exchange_strong(none, std::bit_cast<std::uint64_t>(how));
}

std::optional<ending> board::claimed_ending() const {
  const auto how = std::bit_cast<ending>(header_->ending.load());
  if (how.slot == 0) return std::nullopt;
  return ending{how.slot - 2, how.status};
}

// std::atomic's waits are private to a process. A failed call only costs the time limit.
void board::announce_ending() const {
  header_->announced = 1;
  syscall(SYS_futex, &header_->announced, FUTEX_WAKE, INT_MAX);
}

bool board::await_ending(std::chrono::milliseconds limit) const {
  const timespec time{limit.count() / 1000, limit.count() % 1000 * 1'000'000};
  syscall(SYS_futex, &header_->announced, FUTEX_WAIT, 0, &time);
  return header_->announced != 0;
}

bool board::claim_report(clock::duration quiet) const {
  const clock::rep now = clock::now().time_since_epoch().count();
  clock::rep last = header_->last_report;
  return (last == 0 || now - last >= quiet.count()) &&
         header_->last_report.compare_exchange_strong(last, now);
}

void board::add_cpus() const {
  cpu_set_t mine;
  const bool known = sched_getaffinity(0, sizeof(mine), &mine) == 0;
  for (std::size_t cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (!known || CPU_ISSET(cpu, &mine)) header_->cpus[cpu / 64] |= std::uint64_t{1} << (cpu % 64);
  }
}

int board::pes_per_cpu() const {
  int cpus = 0;
  for (const auto& word : header_->cpus) cpus += std::popcount(word.load());
  return (count() - 1) / std::max(cpus, 1) + 1;
}

std::string to_text(const board::address& at) {
  return fmt::format("{} {} {}", at.process, at.file, at.secret);
}

std::optional<board::address> address_in(const std::string& text) {
  board::address at{};
  if (std::istringstream(text) >> at.process >> at.file >> at.secret) return at;
  return std::nullopt;
}

}  // namespace tally::detail

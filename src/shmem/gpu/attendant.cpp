#include "shmem/gpu/attendant.hpp"

#include <bit>
#include <cmath>

#include "core/default_float_mode.hpp"
#include "shmem/departure_notice.hpp"
#include "shmem/gpu/faults.hpp"
#include "shmem/runtime.hpp"
#include "team/polling.hpp"

namespace tally::detail::shmem {
namespace {

using namespace std::chrono_literals;
using device::message;
using kind = device::message_header::kind;

constexpr const char* for_kernel = "a kernel's request to another machine";
// The attendant marks a stream's note, and so can tell one long wait from many short ones.
constexpr std::uint32_t seen_before = 1U << 31;

// For a narrower type it is rounded to odd, so that the kernel's second rounding is the right one.
double hard_total(accumulator<double> sum, std::size_t width) {
  const default_float_mode mode;
  const double nearest = sum.value();
  sum += -nearest;
  const double rest = sum.value();
  if (width == sizeof(double) || rest == 0 || std::bit_cast<std::uint64_t>(nearest) % 2 != 0) {
    return nearest;
  }
  return std::nextafter(nearest, std::copysign(HUGE_VAL, rest));
}

std::span<const int> needed_for(const int& awaited) {
  if (awaited >= 0) return {&awaited, 1};
  return running->teams.world().members();
}

}  // namespace

attendant::long_wait::long_wait(std::string call_name, int pe, device::word beat)
    : name(std::move(call_name)),
      awaited(pe),
      first_beat(beat),
      what{name.c_str()},
      wait(running->pes, what, needed_for(awaited)) {}

attendant::attendant(device::front_desk& desk, const device::state& own)
    : desk_(&desk), own_(&own), thread_(background_thread([this] { run(); })) {}

void attendant::stop() {
  stopped_ = true;
  if (thread_.joinable()) thread_.join();
}

void attendant::run() {
  departure_notice departures;
  for (idle_poller idle; !stopped_;) {
    if (std::atomic_ref(desk_->failure.what).load() != device::fault::none) {
      fail_for(desk_->failure, *own_);
    }
    const bool was_busy = serve_requests();
    look_at_waits();
    departures.look(running->pes);
    if (was_busy && watched_) watched_->wait.progress();
    if (!was_busy && watched_) {
      watched_->wait.pause(watched_->awaited);
    } else {
      idle.after_poll(was_busy);
    }
  }
  watched_.reset();
}

bool attendant::is_posted(device::word ticket) const {
  return std::atomic_ref(desk_->requests[ticket % device::ring_size].turn).load() ==
         turn_of(ticket, message::posted);
}

void attendant::catch_up() {
  if (!own_->spans_machines) return;
  std::unique_lock lock(serving_);
  device::word end = next_ + device::ring_size;
  while (end > next_ && !is_posted(end - 1)) --end;
  // A kernel that is still running may be about to post an earlier one.
  for (; next_ < end; lock.lock()) {
    lock.unlock();
    if (!serve_requests()) std::this_thread::yield();
  }
}

// All that are posted go out before it waits for any answer.
bool attendant::serve_requests() {
  const std::scoped_lock lock(serving_);
  const device::word first = next_;
  client::ticket last = client::at_once;
  for (; next_ < first + device::ring_size && is_posted(next_); ++next_) {
    last = std::max(last, serve(desk_->requests[next_ % device::ring_size]));
  }
  if (last != client::at_once) running->far->await(for_kernel, last);
  for (device::word ticket = first; ticket < next_; ++ticket) {
    message& slot = desk_->requests[ticket % device::ring_size];
    std::atomic_ref(slot.turn) = has_answer(slot.header.what)
                                     ? turn_of(ticket, message::answered)
                                     : turn_of(ticket + device::ring_size, message::vacant);
  }
  return next_ != first;
}

client::ticket attendant::serve(message& asked) {
  const device::message_header& head = asked.header;
  auto* const payload = reinterpret_cast<std::byte*>(asked.payload);
  const place there{head.pe, symmetric_memory::on_gpu + head.offset};
  const elements all{head.count, head.width};
  const auto width = static_cast<std::ptrdiff_t>(head.width);
  client* const far = running->far.get();
  double number = 0;
  switch (head.what) {
    case kind::put:
      if (head.stride == width) return far->put(for_kernel, there, payload, all.count * all.width);
      far->put_strided(for_kernel, there, head.stride, payload, width, all);
      break;
    case kind::get:
      if (head.stride == width) return far->get(for_kernel, payload, there, all.count * all.width);
      far->get_strided(for_kernel, payload, width, there, head.stride, all);
      break;
    case kind::update:
    case kind::fetch:
      return far->atomic(for_kernel, there, head.width, {head.op, head.operand, head.expected},
                         head.what == kind::fetch ? payload : nullptr);
    case kind::quiet:
      far->quiet(for_kernel);
      break;
    case kind::terms:
      std::memcpy(&number, payload, sizeof(number));
      sums_[head.operand] += number;
      break;
    case kind::sum:
      number = hard_total(sums_[head.operand], head.width);
      sums_.erase(head.operand);
      std::memcpy(payload, &number, sizeof(number));
      break;
  }
  return client::at_once;
}

std::uint32_t attendant::number_for(const char* name) {
  const std::scoped_lock lock(naming_);
  auto found = std::ranges::find(names_, name);
  if (found == names_.end()) found = names_.emplace(found, name);
  return static_cast<std::uint32_t>(found - names_.begin()) + 1;
}

bool attendant::is_stream_held_long() const {
  return (std::atomic_ref(desk_->stream_wait) & seen_before) != 0;
}

void attendant::look_at_waits() {
  const clock::time_point now = clock::now();
  if (now < next_look_) return;
  next_look_ = now + 20ms;
  const device::wait_report& report = desk_->wait;
  const device::word beat = last_beat();
  std::uint32_t held_in = std::atomic_ref(desk_->stream_wait);
  if (std::exchange(last_beat_, beat) != beat) {
    last_beat_at_ = now;
    if (!watched_ || report.since > watched_->first_beat) {
      const std::string name(report.call, strnlen(report.call, sizeof(report.call)));
      watched_.emplace(name + " on the GPU", report.awaited, beat);
    }
  } else if (watched_ && watched_->first_beat != 0) {
    // Beats come every 50 ms, unless other PEs have the GPU.
    if (now - last_beat_at_ > 200ms) watched_.reset();
  } else if ((held_in & seen_before) == 0) {
    watched_.reset();
    if (held_in != 0) {
      std::atomic_ref(desk_->stream_wait).compare_exchange_strong(held_in, held_in | seen_before);
    }
  } else if (!watched_) {
    const std::scoped_lock lock(naming_);
    watched_.emplace(names_[(held_in & ~seen_before) - 1], -1, 0);
  }
}

}  // namespace tally::detail::shmem

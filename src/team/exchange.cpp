#include "team/exchange.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "team/report.hpp"

namespace tally::detail {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t longest_text = 255;

// A goodbye is an empty message.
bool is_goodbye(const byte_string& message) { return message.empty(); }

envelope envelope_of(const byte_string& message) {
  envelope label{};
  std::memcpy(&label, message.data(), sizeof(label));
  return label;
}

// The last byte is the text's length.
std::string_view text_of(const byte_string& message) {
  const auto length = static_cast<std::size_t>(message.back());
  return {reinterpret_cast<const char*>(&message.back()) - length, length};
}

}  // namespace

message_exchange::message_exchange(job& pes, const std::vector<int>& to,
                                   const std::vector<int>& from)
    : job_(&pes) {
  const int own = pes.slot_of(pes.pe());
  for (const int pe : to) {
    const int slot = pes.slot_of(pe);
    departures_.push_back({pe, slot < 0 ? nullptr : &pes.machine().mail(own, slot), false, {}, {}});
    leaves_machine_ |= slot < 0;
  }
  for (const int pe : from) {
    const int slot = pes.slot_of(pe);
    arrivals_.push_back({pe, nullptr, {}, false, {}});
    if (slot < 0) continue;
    arrivals_.back().box = &pes.machine().mail(slot, own);
    arrivals_.back().gate = pes.machine().gate_to(own, slot);
  }
}

void message_exchange::address(const meeting& at, byte_view payload) {
  outgoing_.clear();
  append(outgoing_, bytes_of(at.label));
  append(outgoing_, payload);
  const std::size_t plain_size = outgoing_.size();
  if (leaves_machine_) {
    if (text_for_ != at.label.call) text_ = at.what->text().substr(0, longest_text);
    text_for_ = at.label.call;
    append(outgoing_, std::as_bytes(std::span(text_)));
    outgoing_.push_back(static_cast<std::byte>(text_.size()));
  }
  for (departure& to : departures_) {
    to.done = false;
    to.rest = byte_view(outgoing_).first(plain_size);
    if (to.box == nullptr) {
      to.under_way = job_->wire()->start_send(to.pe, channel::collective, outgoing_);
    }
  }
}

// A lock would wait for the last store to reach the other core, so one thread takes none.
bool message_exchange::take_turn(std::unique_lock<std::mutex>& turn, std::mutex& mutex) const {
  if (!job_->concurrent) return true;
  turn = std::unique_lock(mutex, std::try_to_lock);
  return turn.owns_lock();
}

bool message_exchange::send(departure& to) {
  if (to.box == nullptr) return to.done = job_->wire()->finished(to.under_way);
  // A long message goes in pieces, and another thread's must not come between them.
  if (!to.turn && !take_turn(to.turn, job_->link_to(to.pe).sending)) return false;
  const std::size_t before = to.rest.size();
  to.rest = to.box->push(to.rest);
  to.done = to.rest.empty();
  if (to.done && to.turn) to.turn.unlock();
  return to.rest.size() < before;
}

bool message_exchange::receive(arrival& from, const meeting& at, waiter& wait) {
  link& shared = job_->link_to(from.pe);
  std::unique_lock<std::mutex> turn;
  if (!take_turn(turn, shared.receiving)) return false;
  const auto is_ours = [&](const byte_string& message) {
    return is_goodbye(message) || !job_->concurrent || envelope_of(message).group == at.label.group;
  };
  const auto early = std::ranges::find_if(shared.early, is_ours);
  if (early != shared.early.end()) {
    from.message = std::move(*early);
    shared.early.erase(early);
  } else {
    // A PE that went on to the gate has sent all that it will.
    const bool is_at_gate = from.box != nullptr && !job_->concurrent && from.gate.other(0);
    const std::size_t before = shared.partial.size();
    const bool whole =
        from.box != nullptr
            ? from.box->pull(shared.partial)
            : job_->wire()->try_receive(from.pe, channel::collective, shared.partial).has_value();
    if (!whole && is_at_gate) refuse(from, wait);
    if (!whole) return shared.partial.size() > before;
    if (!is_ours(shared.partial)) {
      shared.early.push_back(std::exchange(shared.partial, {}));
      return true;
    }
    from.message.swap(shared.partial);
    shared.partial.clear();
  }
  if (is_goodbye(from.message)) refuse(from, wait);
  const envelope label = envelope_of(from.message);
  if (label.group != at.label.group || label.call != at.label.call) refuse(from, wait);
  if (from.box == nullptr)
    from.message.resize(from.message.size() - text_of(from.message).size() - 1);
  return from.done = true;
}

void message_exchange::refuse(const arrival& from, waiter& wait) const {
  const board& machine = job_->machine();
  wait.show(-1);
  // The sender is stuck too, and the others soon will be. Let them all show where.
  for (int tries = 0; from.box != nullptr && tries < 50; ++tries) {
    if (machine.status(job_->slot_of(from.pe)).wait.since != 0) break;
    std::this_thread::sleep_for(20ms);
  }
  std::this_thread::sleep_for(100ms);
  if (from.box == nullptr && is_goodbye(from.message)) {
    job_->fail(fmt::format("PE {} exited, ended MPI or dropped its team while PE {} waits for it{}",
                           from.pe, job_->pe(), describe_pes(machine)));
  }
  const std::string far = from.box != nullptr ? ""
                                              : fmt::format("\n  PE {} is waiting in {}", from.pe,
                                                            text_of(from.message));
  job_->fail(
      fmt::format("the PEs made different collective calls{}{}", describe_pes(machine), far));
}

void message_exchange::run(const meeting& at, byte_view payload) {
  if (!departures_.empty()) address(at, payload);
  for (arrival& from : arrivals_) from.done = false;
  waiter wait(*job_, *at.what, at.members);
  for (;;) {
    bool moved = false;
    int awaited = -1;
    for (departure& to : departures_) {
      if (!to.done) moved |= send(to);
      if (!to.done) awaited = to.pe;
    }
    for (arrival& from : arrivals_) {
      if (!from.done) moved |= receive(from, at, wait);
      if (!from.done) awaited = from.pe;
    }
    if (awaited < 0) return;
    if (moved) {
      wait.progress();
    } else {
      wait.pause(awaited);
    }
  }
}

void message_exchange::swap_words(const meeting& at, std::uint64_t word,
                                  std::span<std::uint64_t> others) const {
  const std::uint64_t hash = at.label.group ^ at.label.call;
  for (const arrival& from : arrivals_) from.gate.arrive(hash, word);
  waiter wait(*job_, *at.what, at.members);
  for (auto next = others.begin(); const arrival& from : arrivals_) {
    for (;; wait.pause(from.pe)) {
      // Mail for a later call would have come after its sender passed the gate.
      const bool has_mail = from.box->has_mail();
      const std::optional<gate_side::arrival> came = from.gate.other(hash);
      if (came ? !came->is_same_call : has_mail) refuse(from, wait);
      if (!came) continue;
      *next++ = came->word;
      break;
    }
    from.gate.finish_round();
    wait.progress();
  }
}

void say_goodbye(job& pes, std::span<const int> to) {
  const call leaving{"saying goodbye"};
  for (const int pe : to) {
    transfer sent = pes.wire()->start_send(pe, channel::collective, {});
    waiter wait(pes, leaving, {});
    while (!pes.wire()->finished(sent)) wait.pause(pe);
  }
}

bool has_said_goodbye(job& pes, int pe) {
  if (std::ranges::any_of(pes.link_to(pe).early, is_goodbye)) return true;
  byte_string message;
  while (pes.wire()->try_receive(pe, channel::collective, message)) {
    if (is_goodbye(message)) return true;
  }
  return false;
}

}  // namespace tally::detail

// Where two PEs of a machine swap a word.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

namespace tally::detail {

// Both write to one cache line, so the transfer that lets a PE write also brings it the other's
// word. That takes half the time of two mailboxes. All zeros is a gate that was never used.
struct gate {
  struct slot {
    std::atomic<std::uint64_t> label;  // the call's hash, with the round in its low byte
    std::uint64_t word;
  };

  struct alignas(128) round_count {
    std::uint8_t value;
  };

  // For each side, the even and the odd rounds. Neither side is ever two rounds ahead.
  alignas(128) slot slots[2][2];
  round_count finished[2];
};

// One PE's side of a gate.
class gate_side {
 public:
  struct arrival {
    bool is_same_call;
    std::uint64_t word;
  };

  gate_side() = default;
  gate_side(gate& shared, bool is_second) : gate_(&shared), own_(is_second ? 1 : 0) {}

  void arrive(std::uint64_t call_hash, std::uint64_t word) const {
    gate::slot& mine = slot_of(own_);
    mine.word = word;
    mine.label.store(label_for(call_hash), std::memory_order_release);
  }

  // Whether the other PE has come for the next round, and with what.
  [[nodiscard]] std::optional<arrival> other(std::uint64_t call_hash) const {
    const gate::slot& theirs = slot_of(1 - own_);
    const std::uint64_t label = theirs.label.load(std::memory_order_acquire);
    if (static_cast<std::uint8_t>(label) != round()) return std::nullopt;
    return arrival{label == label_for(call_hash), theirs.word};
  }

  void finish_round() const { ++gate_->finished[own_].value; }

 private:
  [[nodiscard]] std::uint8_t round() const {
    return static_cast<std::uint8_t>(gate_->finished[own_].value + 1);
  }
  [[nodiscard]] gate::slot& slot_of(int side) const { return gate_->slots[side][round() % 2]; }
  [[nodiscard]] std::uint64_t label_for(std::uint64_t call_hash) const {
    return call_hash << 8 | round();
  }

  gate* gate_ = nullptr;
  int own_ = 0;
};

}  // namespace tally::detail

// One round of a collective: the same message to some PEs, and one from each of some others.
//
// Every collective waits for all its PEs, so two PEs meet those that they share in one order. Each
// message says which call it is for, and any other than the expected one is the program's fault.
#pragma once

#include "team/waiter.hpp"

namespace tally::detail {

struct envelope {
  std::uint64_t group;
  std::uint64_t call;
};

// A collective under way.
struct meeting {
  envelope label;
  const call* what;
  std::span<const int> members;
};

class message_exchange {
 public:
  message_exchange(job& pes, const std::vector<int>& to, const std::vector<int>& from);

  // It returns once the payload has been sent, and all have been received.
  void run(const meeting& at, byte_view payload);

  // The same for one word, among PEs of one machine that all send to each other, while only one
  // thread of each is in a collective. It gives the others' words in their order.
  void swap_words(const meeting& at, std::uint64_t word, std::span<std::uint64_t> others) const;

  [[nodiscard]] std::size_t sender_count() const { return arrivals_.size(); }
  [[nodiscard]] byte_view received(std::size_t k) const {
    return byte_view(arrivals_[k].message).subspan(sizeof(envelope));
  }

 private:
  struct departure {
    int pe;
    mailbox* box;  // null for another machine
    bool done = false;
    byte_view rest;
    std::unique_lock<std::mutex> turn;
    transfer under_way{};
  };

  struct arrival {
    int pe;
    mailbox* box;
    gate_side gate;  // only with a box
    bool done = false;
    byte_string message;
  };

  void address(const meeting& at, byte_view payload);
  bool take_turn(std::unique_lock<std::mutex>& turn, std::mutex& mutex) const;
  // Each returns whether anything moved.
  bool send(departure& to);
  bool receive(arrival& from, const meeting& at, waiter& wait);
  [[noreturn]] void refuse(const arrival& from, waiter& wait) const;

  job* job_;
  std::vector<departure> departures_;
  std::vector<arrival> arrivals_;
  byte_string outgoing_;
  // Another machine cannot read the board, so its messages end with the call's text.
  bool leaves_machine_ = false;
  std::string text_;
  std::uint64_t text_for_ = 0;
};

// Tells PEs of other machines that this one makes no more calls. It does not wait for them.
void say_goodbye(job& pes, std::span<const int> to);
// Whether that PE has said so. It drops its other messages.
bool has_said_goodbye(job& pes, int pe);

}  // namespace tally::detail

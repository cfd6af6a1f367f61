// Some PEs of a job, and the one collective that all others are built on.
//
// Data goes up a tree, first within each machine. The few PEs at its top each send to all the
// others, and the total comes down again. A handful of PEs therefore needs a single round.
#pragma once

#include "team/exchange.hpp"

namespace tally::detail {

// A PE's place in the tree.
struct route {
  std::vector<int> children;
  std::vector<int> above;  // its parent, or at the top, the other PEs there
  std::optional<std::size_t> place_at_top;

  route(const job& pes, const std::vector<int>& members);
};

class group {
 public:
  // `members` holds this PE. Groups that may be in use at once have different keys. `remark`
  // follows a call's name in messages.
  group(job& pes, std::vector<int> members, std::uint64_t key, std::string remark = {});
  group(const group&) = delete;
  group& operator=(const group&) = delete;
  ~group() = default;

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return static_cast<int>(members_.size()); }
  [[nodiscard]] const std::vector<int>& members() const { return members_; }
  [[nodiscard]] std::uint64_t key() const { return key_; }
  [[nodiscard]] job& pes() const { return *job_; }
  // The PEs of other machines that this one exchanges messages with.
  [[nodiscard]] std::vector<int> far_neighbours() const;

  // Leaves the same total in every PE's `data`.
  void combine(const call& what, byte_string& data, const byte_join& join);

  void barrier(const call& what);

  // A few PEs of one machine can gather a word from each faster than any message.
  static constexpr std::size_t most_with_gates = 8;
  using words = std::array<std::uint64_t, most_with_gates>;
  [[nodiscard]] bool has_gates() const { return is_close_ && !job_->concurrent; }
  words gather_words(const call& what, std::uint64_t mine);

  // Each PE's part, by rank. They may differ in size, and last until the group's next gather.
  std::span<const byte_view> gather(const call& what, byte_view mine, byte_view more = {});

  template <class T>
  std::vector<T> gather_values(const call& what, const T& mine) {
    std::vector<T> all(members_.size());
    auto next = all.begin();
    for (const byte_view part : gather(what, bytes_of(mine))) {
      std::memcpy(&*next++, part.data(), sizeof(T));
    }
    return all;
  }

 private:
  class use;

  job* job_;
  std::vector<int> members_;
  int rank_;
  std::uint64_t key_;
  std::function<std::string()> remark_;
  route route_;
  bool is_close_;
  message_exchange up_;
  message_exchange over_;
  message_exchange down_;
  std::atomic<bool> in_use_ = false;
  byte_string own_;
  byte_string gathered_;
  std::vector<byte_view> parts_;
};

}  // namespace tally::detail

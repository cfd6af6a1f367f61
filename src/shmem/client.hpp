// Sends requests to PEs of other machines. Any number of threads may use it at once.
#pragma once

#include <set>

#include "shmem/request.hpp"

namespace tally::detail::shmem {

// An object on a PE.
struct place {
  int pe;
  location at;
};

// A `name` is that of the program's call, for the report of a long wait.
class client {
 public:
  // Once it has been awaited, the source may be changed, or the result read.
  using ticket = std::uint64_t;
  static constexpr ticket at_once = 0;

  explicit client(job& pes);

  ticket put(const char* name, place to, const std::byte* from, std::size_t bytes);
  ticket get(const char* name, std::byte* to, place from, std::size_t bytes);
  // `fetched` may be null.
  ticket atomic(const char* name, place on, std::size_t width, const atomic_step& step,
                void* fetched);

  // These two need no awaiting.
  void put_strided(const char* name, place to, std::ptrdiff_t to_stride, const std::byte* from,
                   std::ptrdiff_t from_stride, elements all);
  void get_strided(const char* name, std::byte* to, std::ptrdiff_t to_stride, place from,
                   std::ptrdiff_t from_stride, elements all);

  void await(const char* name, ticket last);
  // Returns once every request so far has been served.
  void quiet(const char* name);

  // Sends a request that is about no memory.
  ticket tell(const char* name, int pe, const request& news);

 private:
  struct flight {
    int pe;
    transfer under_way;
    byte_string message;
  };

  using reply_to = std::optional<std::span<std::byte>>;

  ticket send(const char* name, int pe, byte_string message, reply_to reply, byte_view bulk = {});
  // The mutex is held for these.
  void post(int pe, byte_string message, reply_to reply, byte_view bulk);
  void post_flush(int pe);
  void retire_finished();
  [[nodiscard]] ticket newest() const { return retired_ + flights_.size(); }

  job* job_;
  std::mutex mutex_;
  std::deque<flight> flights_;
  ticket retired_ = 0;
  // For each PE, the requests since the last that it replies to; and the PEs that have any.
  std::vector<int> unanswered_;
  std::set<int> unflushed_;
};

}  // namespace tally::detail::shmem

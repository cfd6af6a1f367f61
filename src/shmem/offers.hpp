// The start of every collective that moves data: each PE offers its source to the others.
//
// A short source travels with the message that opens the call, which then needs no other. A long
// one stays where it is, the others take what they need from it, and a barrier ends the call.
#pragma once

#include "shmem/site.hpp"

namespace tally::detail::shmem {

class offers {
 public:
  // It is collective, and checks the source. `dest` is for those that `deliver` to this PE.
  offers(site in, group& members, const call& what, byte_view source, location dest = 0);

  [[nodiscard]] static bool is_short(std::size_t bytes, int pes);

  // What the PE of that rank offered.
  [[nodiscard]] std::size_t size(int rank) const;
  // Null if it must be taken from another machine.
  [[nodiscard]] const std::byte* view(int rank) const;

  // These may take until `complete`. The last two are for long sources.
  void take(std::byte* to, int rank, std::size_t offset, std::size_t bytes) const;
  void take_strided(std::byte* to, std::ptrdiff_t to_stride, int rank, std::size_t offset,
                    std::ptrdiff_t from_stride, elements all) const;
  void take_from_dest(std::byte* to, int rank, std::size_t bytes) const;
  void deliver(int rank, std::size_t offset, byte_view data) const;

  void complete() const { running->quiet(in_.name()); }
  // If any source is long, it completes, and waits until every PE has.
  void synchronize() const;

 private:
  struct reference {
    location source;
    location dest;
    std::size_t size;
  };

  // Nothing for a short source.
  [[nodiscard]] std::optional<reference> reference_of(int rank) const;
  [[nodiscard]] byte_view body(int rank) const {
    return parts_[static_cast<std::size_t>(rank)].subspan(1);
  }
  [[nodiscard]] place source_of(int rank, std::size_t offset) const;
  [[nodiscard]] place dest_of(int rank, std::size_t offset) const;

  site in_;
  group* members_;
  const call* what_;
  // Each starts with a byte that says whether a reference or the data follows.
  std::span<const byte_view> parts_;
};

}  // namespace tally::detail::shmem

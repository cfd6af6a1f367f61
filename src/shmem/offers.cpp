#include "shmem/offers.hpp"

namespace tally::detail::shmem {
namespace {

constexpr std::byte by_value{0};
constexpr std::byte by_reference{1};

void copy_from(site in, std::byte* to, place from, std::size_t bytes) {
  if (const std::byte* near = running->memory.address_of(from.at, from.pe)) {
    copy_bytes(to, near, bytes);
  } else {
    running->far->get(in.name(), to, from, bytes);
  }
}

}  // namespace

// Every PE receives every short source.
bool offers::is_short(std::size_t bytes, int pes) {
  const std::size_t most_in_all = running->far ? 32 << 10 : 4 << 10;
  return bytes <= 64 || bytes <= most_in_all / static_cast<std::size_t>(pes);
}

offers::offers(site in, group& members, const call& what, byte_view source, location dest)
    : in_(in), members_(&members), what_(&what) {
  const reference where{locate(in, {"source", source.data()}, source.size(), use::read), dest,
                        source.size()};
  parts_ = is_short(source.size(), members.size())
               ? members.gather(what, bytes_of(by_value), source)
               : members.gather(what, bytes_of(by_reference), bytes_of(where));
}

std::optional<offers::reference> offers::reference_of(int rank) const {
  if (parts_[static_cast<std::size_t>(rank)][0] == by_value) return std::nullopt;
  reference where{};
  std::memcpy(&where, body(rank).data(), sizeof(where));
  return where;
}

place offers::source_of(int rank, std::size_t offset) const {
  return {members_->members()[static_cast<std::size_t>(rank)],
          reference_of(rank).value_or(reference{}).source + offset};
}

place offers::dest_of(int rank, std::size_t offset) const {
  return {members_->members()[static_cast<std::size_t>(rank)],
          reference_of(rank).value_or(reference{}).dest + offset};
}

std::size_t offers::size(int rank) const {
  const std::optional<reference> where = reference_of(rank);
  return where ? where->size : body(rank).size();
}

const std::byte* offers::view(int rank) const {
  if (!reference_of(rank)) return body(rank).data();
  const place from = source_of(rank, 0);
  return running->memory.address_of(from.at, from.pe);
}

void offers::take(std::byte* to, int rank, std::size_t offset, std::size_t bytes) const {
  if (reference_of(rank)) {
    copy_from(in_, to, source_of(rank, offset), bytes);
  } else {
    copy_bytes(to, body(rank).data() + offset, bytes);
  }
}

void offers::take_strided(std::byte* to, std::ptrdiff_t to_stride, int rank, std::size_t offset,
                          std::ptrdiff_t from_stride, elements all) const {
  if (to_stride == from_stride && to_stride == static_cast<std::ptrdiff_t>(all.width)) {
    take(to, rank, offset, all.count * all.width);
  } else if (const std::byte* near = view(rank)) {
    copy_strided(to, to_stride, near + offset, from_stride, all);
  } else {
    running->far->get_strided(in_.name(), to, to_stride, source_of(rank, offset), from_stride, all);
  }
}

void offers::take_from_dest(std::byte* to, int rank, std::size_t bytes) const {
  copy_from(in_, to, dest_of(rank, 0), bytes);
}

void offers::deliver(int rank, std::size_t offset, byte_view data) const {
  const place to = dest_of(rank, offset);
  if (std::byte* near = running->memory.address_of(to.at, to.pe)) {
    copy_bytes(near, data.data(), data.size());
  } else {
    running->far->put(in_.name(), to, data.data(), data.size());
  }
}

void offers::synchronize() const {
  if (std::ranges::any_of(parts_, [](byte_view part) { return part[0] == by_reference; })) {
    running->barrier(*members_, *what_);
  }
}

}  // namespace tally::detail::shmem

#include "shmem/memory.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <bit>

#include "shmem/settings.hpp"

namespace tally::detail::shmem {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20;
constexpr std::size_t most_alignment = std::size_t{1} << 30;

struct sizes {
  std::size_t heap;
  std::size_t variables;
};

// Machines may differ in memory, and then the smallest heap serves for all.
std::size_t agree_on_heap(group& everyone, const sizes& mine) {
  const std::vector<sizes> all = everyone.gather_values({"shmem_init"}, mine);
  std::size_t heap = mine.heap;
  for (std::size_t pe = 0; pe < all.size(); ++pe) {
    heap = std::min(heap, all[pe].heap);
    if (all[pe].variables == all[0].variables) continue;
    throw exception(failure::team,
                    fmt::format("PE 0 has {} bytes of globals and statics, and PE {} has {}: "
                                "every PE must run the same executable",
                                all[0].variables, pe, all[pe].variables));
  }
  return heap;
}

// An earlier program of the same job may have left its memory there.
void make_room(const board& machine, std::size_t size) {
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && machine.size() + size > limit.rlim_cur) {
    throw exception(failure::out_of_memory,
                    fmt::format("{} bytes of symmetric memory are more than `ulimit -f` allows: "
                                "raise that, or lower {}",
                                size, heap_size_variable()));
  }
  for (const std::size_t end : {machine.size(), machine.size() + size}) {
    checked(ftruncate(machine.file().get(), static_cast<off_t>(end)), "size the symmetric memory");
  }
}

}  // namespace

symmetric_memory::symmetric_memory(group& everyone) {
  const job& pes = everyone.pes();
  const board& machine = pes.machine();
  heap_.size = agree_on_heap(everyone, {wanted_heap_size(machine.count()), data_.variables_size()});
  heap_alignment_ = std::clamp(std::bit_ceil(heap_.size), huge_page, most_alignment);
  const std::size_t stride = round_up(heap_.size + data_.variables_size(), huge_page);
  const std::size_t size = stride * static_cast<std::size_t>(machine.count());
  const std::size_t own = stride * static_cast<std::size_t>(pes.slot_of(pes.pe()));
  if (own == 0) make_room(machine, size);
  everyone.barrier({"shmem_init"});
  mapping_ = shared_mapping(machine.file(), machine.size(), size, own, heap_alignment_);
  heap_.start = mapping_.data() + own;
  for (int pe = 0; pe < pes.size(); ++pe) {
    const int slot = pes.slot_of(pe);
    starts_.push_back(slot < 0 ? nullptr
                               : mapping_.data() + (stride * static_cast<std::size_t>(slot)));
  }
}

void symmetric_memory::share_variables(const job& pes) {
  const auto own = static_cast<std::size_t>(heap_.start - mapping_.data());
  data_.share(pes.machine().file(), pes.machine().size() + own + heap_.size);
  variables_ = data_.variables;
}

location symmetric_memory::find_readable(const void* address, std::size_t bytes) const {
  const location at = find(address, bytes);
  if (at != nowhere) return at;
  for (const segment& part : data_.constants) {
    if (part.holds(address, bytes)) return constant + part.offset + part.distance_to(address);
  }
  return nowhere;
}

std::byte* symmetric_memory::address_of(location at, int pe) const {
  if (at < constant) return start_of(pe) != nullptr ? start_of(pe) + at : nullptr;
  for (const segment& part : data_.constants) {
    if (at - constant - part.offset < part.size) return part.start + (at - constant - part.offset);
  }
  return nullptr;
}

std::span<std::byte> symmetric_memory::release(std::span<std::byte> bytes) const {
  const std::size_t start = heap_.distance_to(bytes.data());
  const std::size_t first = round_up(start, page_size());
  const std::size_t last = (start + bytes.size()) / page_size() * page_size();
  if (first >= last || madvise(heap_.start + first, last - first, MADV_REMOVE) != 0) {
    return bytes.first(0);
  }
  return {heap_.start + first, last - first};
}

}  // namespace tally::detail::shmem

// Collectives over a team or an active set, for elements of any type.
#pragma once

#include "shmem/entry.hpp"
#include "shmem/reducers.hpp"

namespace tally::detail {
class group;
}

namespace tally::detail::shmem {

group& members_of(site in, shmem_team_t team);
group& members_of(site in, int pe_start, int log_pe_stride, int pe_size, const long* p_sync);

void barrier(site in, group& members);
void synchronize(site in, group& members);

struct buffers {
  void* dest;
  const void* source;
};

// The deprecated form leaves the root's dest alone.
enum class root_dest : std::uint8_t { written, untouched };
void broadcast(site in, group& members, buffers data, std::size_t nelems, int root, root_dest rule);

enum class counts : std::uint8_t { equal, any };
void collect(site in, group& members, buffers data, std::size_t nelems, counts rule);

void all_to_all(site in, group& members, buffers data, std::ptrdiff_t dst, std::ptrdiff_t sst,
                std::size_t nelems);

void reduce(site in, group& members, buffers data, std::size_t nreduce, reduction how);

// Sums over the ranks before this one, and perhaps this one too.
enum class own_part : std::uint8_t { included, excluded };
void scan(site in, group& members, buffers data, std::size_t nelems, number_kind kind,
          own_part rule);

}  // namespace tally::detail::shmem

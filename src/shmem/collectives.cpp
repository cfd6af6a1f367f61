#include "shmem/collectives.hpp"

#include <fmt/core.h>

#include <boost/container/small_vector.hpp>

#include "shmem/offers.hpp"

namespace tally::detail::shmem {
namespace {

std::byte* dest_of(buffers data) { return static_cast<std::byte*>(data.dest); }

byte_view source_of(buffers data, std::size_t bytes) {
  return {static_cast<const std::byte*>(data.source), bytes};
}

location check_dest(site in, buffers data, std::size_t bytes) {
  return locate(in, {"dest", data.dest}, bytes, use::write);
}

// The first rank on the same machine as this one.
int first_near(const group& members, int rank) {
  const auto machine_of = [&](int pe) { return members.pes().machine_of(pe); };
  const std::vector<int>& pes = members.members();
  const int machine = machine_of(pes[static_cast<std::size_t>(rank)]);
  return static_cast<int>(std::ranges::find(pes, machine, machine_of) - pes.begin());
}

// From the first element to the end of the last, with `nelems` for each PE.
std::size_t span_of(site in, const char* name, std::ptrdiff_t stride, std::size_t nelems, int pes) {
  if (stride < 1) refuse(in, fmt::format("{} = {}, and it must be at least 1", name, stride));
  std::ptrdiff_t bytes = 0;
  if (__builtin_mul_overflow(bytes_in(in, nelems), pes, &bytes) ||
      __builtin_mul_overflow(bytes, stride, &bytes)) {
    refuse(in,
           fmt::format("{} = {} with nelems = {} is more than memory holds", name, stride, nelems));
  }
  if (nelems == 0) return 0;
  return static_cast<std::size_t>(bytes) - (static_cast<std::size_t>(stride - 1) * in.width());
}

using part_list = boost::container::small_vector<const std::byte*, 64>;

// Each PE reduces one slice for all. Only it reads and writes there, so dest may be the source.
void reduce_slice(site in, const group& members, const offers& all, std::size_t bytes,
                  reduction how) {
  constexpr std::size_t line = 64;
  const auto pes = static_cast<std::size_t>(members.size());
  const std::size_t slice = round_up((bytes + pes - 1) / pes, line);
  const std::size_t first = std::min(slice * static_cast<std::size_t>(members.rank()), bytes);
  const std::size_t last = std::min(first + slice, bytes);
  // A piece fits in the cache, or between machines, makes a round trip worth while.
  const std::size_t piece =
      std::min(slice, running->far ? round_up((4 << 20) / pes, 4 << 10) : 16 << 10);
  byte_string total(piece);
  byte_string taken(running->far ? piece * pes : 0);
  part_list parts(pes);
  for (std::size_t at = first; at < last; at += piece) {
    const std::span out(total.data(), std::min(piece, last - at));
    for (std::size_t k = 0; k < pes; ++k) {
      const auto rank = static_cast<int>(k);
      const std::byte* near = all.view(rank);
      parts[k] = near != nullptr ? near + at : &taken[k * piece];
      if (near == nullptr) all.take(&taken[k * piece], rank, at, out.size());
    }
    all.complete();  // and the last piece's deliveries
    reduce_parts(how, in.width(), {parts.data(), pes}, out);
    for (int rank = 0; rank < members.size(); ++rank) all.deliver(rank, at, out);
  }
  all.complete();
}

void reduce_word(site in, group& members, const call& what, buffers data, std::size_t bytes,
                 reduction how) {
  locate(in, {"source", data.source}, bytes, use::read);
  std::uint64_t mine = 0;
  copy_bytes(&mine, data.source, bytes);
  const group::words all = members.gather_words(what, mine);
  std::array<const std::byte*, group::most_with_gates> parts{};
  std::ranges::transform(all, parts.begin(),
                         [](const auto& word) { return bytes_of(word).data(); });
  reduce_parts(how, in.width(), std::span(parts).first(members.members().size()),
               {dest_of(data), bytes});
}

}  // namespace

group& members_of(site in, shmem_team_t team) { return team_for(in, team).pes; }

group& members_of(site in, int pe_start, int log_pe_stride, int pe_size, const long* p_sync) {
  runtime& own = runtime_for(in);
  const bool has_stride = log_pe_stride >= 0 && log_pe_stride < 31;
  const triplet pes{pe_start, has_stride && pe_size > 1 ? 1 << log_pe_stride : 1, pe_size};
  const bool exists = has_stride && pes.lies_within(own.pes.size());
  if (!exists || !pes.holds(own.pes.pe())) {
    refuse(in, fmt::format("the active set of PE_start = {}, logPE_stride = {} and PE_size = {} {}",
                           pe_start, log_pe_stride, pe_size,
                           exists ? "does not hold this PE"
                                  : fmt::format("is out of range: the job has PEs 0 to {}",
                                                own.pes.size() - 1)));
  }
  const location lane = locate(in, {"pSync", p_sync}, sizeof(long), use::write);
  return own.teams.active_set(pes, own.pes.concurrent ? lane : 0);
}

void barrier(site in, group& members) { running->barrier(members, {in.title()}); }

void synchronize(site in, group& members) { members.barrier({in.title()}); }

void broadcast(site in, group& members, buffers data, std::size_t nelems, int root,
               root_dest rule) {
  if (root < 0 || root >= members.size()) {
    refuse(in, fmt::format("PE_root = {} is out of range: it counts among the call's PEs, 0 to {}",
                           root, members.size() - 1));
  }
  const std::size_t bytes = bytes_in(in, nelems);
  const bool is_root = members.rank() == root;
  const bool receives = !is_root || rule == root_dest::written;
  const location dest = check_dest(in, data, receives ? bytes : 0);
  const call what{in.title(), {{{"nelems", nelems}, {"PE_root", root}}}};
  if (running->far && !offers::is_short(bytes, members.size())) {
    // One PE of each other machine takes it, and its neighbours copy that.
    const offers all(in, members, what, source_of(data, bytes), dest);
    const int first = first_near(members, members.rank());
    const bool copies = first != members.rank() && first != first_near(members, root);
    if (receives && !copies) all.take(dest_of(data), root, 0, bytes);
    all.synchronize();
    if (copies) all.take_from_dest(dest_of(data), first, bytes);
    all.synchronize();
    return;
  }
  const offers all(in, members, what, source_of(data, is_root ? bytes : 0));
  if (receives) all.take(dest_of(data), root, 0, bytes);
  all.synchronize();
}

void collect(site in, group& members, buffers data, std::size_t nelems, counts rule) {
  call what{in.title()};
  if (rule == counts::equal) what.arguments[0] = {"nelems", nelems};
  const offers all(in, members, what, source_of(data, bytes_in(in, nelems)));
  std::size_t at = 0;
  for (int rank = 0; rank < members.size(); ++rank) at += all.size(rank);
  check_dest(in, data, std::exchange(at, 0));
  for (int rank = 0; rank < members.size(); at += all.size(rank++)) {
    all.take(dest_of(data) + at, rank, 0, all.size(rank));
  }
  all.synchronize();
}

void all_to_all(site in, group& members, buffers data, std::ptrdiff_t dst, std::ptrdiff_t sst,
                std::size_t nelems) {
  check_dest(in, data, span_of(in, "dst", dst, nelems, members.size()));
  const std::size_t bytes = span_of(in, "sst", sst, nelems, members.size());
  call what{in.title(), {{{"nelems", nelems}}}};
  if (dst != 1 || sst != 1) what.arguments = {{{"dst", dst}, {"sst", sst}, {"nelems", nelems}}};
  const offers all(in, members, what, source_of(data, bytes));
  const auto width = static_cast<std::ptrdiff_t>(in.width());
  const std::ptrdiff_t block = static_cast<std::ptrdiff_t>(nelems) * width;
  // Each starts with itself, so that they do not all ask one PE at once.
  for (int step = 0; nelems > 0 && step < members.size(); ++step) {
    const int rank = (members.rank() + step) % members.size();
    all.take_strided(dest_of(data) + (rank * block * dst), dst * width, rank,
                     static_cast<std::size_t>(members.rank() * block * sst), sst * width,
                     {nelems, in.width()});
  }
  all.synchronize();
}

void reduce(site in, group& members, buffers data, std::size_t nreduce, reduction how) {
  const std::size_t bytes = bytes_in(in, nreduce, "nreduce");
  const call what{in.title(), {{{"nreduce", nreduce}}}};
  const location dest = check_dest(in, data, bytes);
  if (bytes > 0 && bytes <= sizeof(std::uint64_t) && members.has_gates()) {
    reduce_word(in, members, what, data, bytes, how);
    return;
  }
  const offers all(in, members, what, source_of(data, bytes), dest);
  if (!offers::is_short(bytes, members.size())) {
    reduce_slice(in, members, all, bytes, how);
    all.synchronize();
    return;
  }
  part_list parts;
  for (int rank = 0; rank < members.size(); ++rank) parts.push_back(all.view(rank));
  reduce_parts(how, in.width(), {parts.data(), parts.size()}, {dest_of(data), bytes});
}

// Nothing is stored until every PE has read what it needs, so dest may be the source.
void scan(site in, group& members, buffers data, std::size_t nelems, number_kind kind,
          own_part rule) {
  const std::size_t bytes = bytes_in(in, nelems);
  const call what{in.title(), {{{"nelems", nelems}}}};
  check_dest(in, data, bytes);
  const offers all(in, members, what, source_of(data, bytes));
  const int count = members.rank() + (rule == own_part::included ? 1 : 0);
  std::deque<byte_string> taken;
  part_list parts;
  for (int rank = 0; rank < count; ++rank) {
    const std::byte* const near = all.view(rank);
    if (near == nullptr) all.take(taken.emplace_back(bytes).data(), rank, 0, bytes);
    parts.push_back(near != nullptr ? near : taken.back().data());
  }
  all.complete();
  byte_string total(bytes, std::byte{});
  if (count > 0)
    reduce_parts({reduce_op::sum, kind}, in.width(), {parts.data(), parts.size()}, total);
  all.synchronize();
  copy_bytes(data.dest, total.data(), bytes);
}

}  // namespace tally::detail::shmem

#include "c_interface/writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tally/core.hpp>

#include "core/default_float_mode.hpp"

namespace tally::detail::c_interface {
namespace {

[[noreturn]] void throw_bad_bin(std::uint64_t bin, std::uint64_t bins) {
  throw exception(failure::invalid_argument,
                  fmt::format("a term was added to bin {} of {}: bins count from 0",
                              static_cast<index_t>(bin), bins));
}

constexpr std::size_t half_batch = TALLY_DETAIL_WRITER_TERMS / 2;

// Every x86-64 and Arm core has vectors of two. Wider ones gained a tenth on Zen 3, and lost more
// than that with few bins, where their lanes often name the same one.
using two_doubles = double __attribute__((vector_size(2 * sizeof(double))));
using two_words = std::uint64_t __attribute__((vector_size(2 * sizeof(double))));

// short_sum::try_add, on two cells at once. If either sum is not exact, both cells stay as they
// were.
inline bool try_add_both(cell& first, cell& second, two_doubles terms) {
  const auto a = bit_cast<two_doubles>(first);
  const auto b = bit_cast<two_doubles>(second);
  const two_doubles old_high{a[0], b[0]};
  const two_doubles old_low{a[1], b[1]};
  const two_doubles high = old_high + terms;
  const two_doubles from_terms = high - old_high;
  const two_doubles error = (old_high - (high - from_terms)) + (terms - from_terms);
  const two_doubles low = old_low + error;
  // Both differences are zero only if `low` is exact.
  const auto lost =
      bit_cast<two_words>(low - old_low - error) | bit_cast<two_words>(low - error - old_low);
  if (((lost[0] | lost[1]) << 1) != 0) return false;
  first = {high[0], low[0]};
  second = {high[1], low[1]};
  return true;
}

}  // namespace

bin_writer::bin_writer(tally_bins& owner, index_t bins)
    : tally_bins_writer{},
      owner_(&owner),
      bins_(static_cast<std::uint64_t>(bins)),
      pages_(pages_for(bins)) {}

void bin_writer::flush(std::size_t count) {
  const default_float_mode mode;
  if (count == TALLY_DETAIL_WRITER_TERMS) {
    if (jumps_about()) prefetch_cells();
    for (std::size_t k = add_pairs(0); k < half_batch; k = add_pairs(k + 1)) {
      add_one(k);
      add_one(half_batch + k);
    }
  } else {
    for (std::size_t k = 0; k < count; ++k) add_one(k);
  }
  detail_waiting = 0;
}

void bin_writer::clear() {
  flush();  // which reports a bad bin among the terms that wait
  for (std::unique_ptr<page>& each : pages_) {
    if (each) *each = page();
  }
}

// Whether the batch seems to range over more cells than a core's own cache holds. Asking for
// them ahead then saves about a quarter of the time on Zen 3, and otherwise only adds to it.
bool bin_writer::jumps_about() const {
  constexpr std::uint64_t cached_cells = 16384;
  constexpr std::size_t samples = 8;
  std::uint64_t least = bin_at(0);
  std::uint64_t greatest = least;
  for (std::size_t k = 1; k < samples; ++k) {
    least = std::min(least, bin_at(k * (TALLY_DETAIL_WRITER_TERMS / samples)));
    greatest = std::max(greatest, bin_at(k * (TALLY_DETAIL_WRITER_TERMS / samples)));
  }
  return greatest - least > cached_cells;
}

void bin_writer::prefetch_cells() const {
  for (std::size_t k = 0; k < TALLY_DETAIL_WRITER_TERMS; ++k) {
    if (const cell* found = find(bin_at(k))) __builtin_prefetch(found, 1);
  }
}

// Neighbouring terms often share a bin, so each is paired with one from the other half. It stops at
// a pair that needs more than this, and with no call in it, the loop stays in registers.
[[gnu::noinline]] std::size_t bin_writer::add_pairs(std::size_t k) {
  for (; k < half_batch; ++k) {
    cell* const first = find(bin_at(k));
    cell* const second = find(bin_at(half_batch + k));
    const two_doubles terms{detail_terms[k], detail_terms[half_batch + k]};
    if (first == nullptr || second == nullptr || first == second) break;
    if (!try_add_both(*first, *second, terms)) break;
  }
  return k;
}

void bin_writer::add_one(std::size_t k) {
  const std::uint64_t bin = bin_at(k);
  if (bin >= bins_) throw_bad_bin(bin, bins_);
  std::unique_ptr<page>& home = pages_[bin / page::size];
  if (!home) home = std::make_unique<page>();
  home->add(bin % page::size, detail_terms[k]);
}

}  // namespace tally::detail::c_interface

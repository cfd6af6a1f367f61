#include "c_interface/writer.hpp"

#include <fmt/core.h>

#include <tally/core.hpp>

#include "core/default_float_mode.hpp"

namespace tally::detail::c_interface {
namespace {

[[noreturn]] void throw_bad_bin(std::uint64_t bin, std::uint64_t bins) {
  throw exception(failure::invalid_argument,
                  fmt::format("a term was added to bin {} of {}: bins count from 0",
                              static_cast<index_t>(bin), bins));
}

}  // namespace

bin_writer::bin_writer(tally_bins& owner, index_t bins)
    : tally_bins_writer{},
      owner_(&owner),
      bins_(static_cast<std::uint64_t>(bins)),
      pages_(pages_for(bins)) {}

void bin_writer::flush(std::size_t count) {
  const default_float_mode mode;
  const std::uint64_t bins = bins_;
  const std::unique_ptr<page>* const pages = pages_.data();
  for (std::size_t k = 0; k < count; ++k) {
    const auto bin = static_cast<std::uint64_t>(detail_bins[k]);
    if (bin >= bins) [[unlikely]]
      throw_bad_bin(bin, bins);
    if (!pages[bin / page::size]) [[unlikely]]
      start_page(bin);
    cell& held = pages[bin / page::size]->cells[bin % page::size];
    cell sum = held;
    if (sum.try_add(detail_terms[k])) [[likely]] {
      held = sum;
    } else {
      evict(bin, detail_terms[k]);
    }
  }
  detail_waiting = 0;
}

void bin_writer::clear() {
  flush();  // which reports a bad bin among the terms that wait
  for (std::unique_ptr<page>& each : pages_) {
    if (each) *each = page();
  }
}

[[gnu::noinline]] void bin_writer::start_page(std::uint64_t bin) {
  pages_[bin / page::size] = std::make_unique<page>();
}

// Starting the cell again gives later terms all of its 106 bits. It may so hold an infinity or a
// NaN, which the next term evicts.
[[gnu::noinline]] void bin_writer::evict(std::uint64_t bin, double term) {
  page& home = *pages_[bin / page::size];
  cell& held = home.cells[bin % page::size];
  if (has_terms(held)) {
    if (!home.evicted) home.evicted = std::make_unique<std::array<evictions, page::size>>();
    (*home.evicted)[bin % page::size].add(held);
  }
  held = {term, 0};
}

}  // namespace tally::detail::c_interface

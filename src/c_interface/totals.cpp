// Short sums settle nearly every bin, and a long accumulator takes the rest.
#include "c_interface/totals.hpp"

#include <algorithm>

#include "c_interface/narrowing.hpp"
#include "core/chunks.hpp"

namespace tally::detail::c_interface {
namespace {

// The writers' pages for one run of bins.
using page_list = std::span<const page* const>;

// Calls `visit` with each cell and each long accumulator that has terms of the bin.
template <class Visit>
void for_each_part(page_list pages, std::size_t bin, const Visit& visit) {
  for (const page* each : pages) {
    if (!has_terms(each->cells[bin])) continue;
    visit(each->cells[bin]);
    if (!each->evicted) continue;
    const evictions& evicted = (*each->evicted)[bin];
    for (const cell& earlier : evicted.listed()) visit(earlier);
    if (evicted.merged() != nullptr) visit(*evicted.merged());
  }
}

template <real Out>
[[gnu::noinline]] Out long_total(page_list pages, std::size_t bin, Out old) {
  long_sum<double> total{};
  enter(old, total);
  for_each_part(pages, bin, [&]<class Part>(const Part& part) {
    if constexpr (std::is_same_v<Part, cell>) {
      part.enter_into(total);
    } else {
      total.merge(part);
    }
  });
  return round_as<Out>(total);
}

// Leaves `out` alone if the bin has no terms.
template <real Out>
void store_total(page_list pages, std::size_t bin, Out old, Out& out) {
  short_sum<Out> total;
  doubt spilled;
  bool any_terms = false;
  for_each_part(pages, bin, [&]<class Part>(const Part& part) {
    if constexpr (!std::is_same_v<Part, cell>) {
      spilled(part);
    } else if (std::exchange(any_terms, true)) {
      total.add(short_sum<Out>{part.high, part.low}, spilled);
    } else {
      total = {part.high, part.low};
    }
  });
  if (!any_terms) return;
  // Most outputs start as zeros, which add exactly.
  if (old == 0) {
    total.high += old;
  } else {
    total.add(old, spilled);
  }
  const auto [result, settled] = total.settle(spilled);
  // A cell may hold any NaN, and rounding to float goes by way of a double, which may overflow.
  out = settled && is_finite(widen(result.value)) ? result.value : long_total(pages, bin, old);
}

template <real Out>
[[gnu::flatten]] void store_page(page_list pages, std::span<Out> out, old_values old) {
  if (old == old_values::overwrite) std::ranges::fill(out, Out{0});
  if (pages.empty()) return;
  for (std::size_t bin = 0; bin < out.size(); ++bin) {
    store_total(pages, bin, old == old_values::add ? out[bin] : neutral_term<Out>(), out[bin]);
  }
}

// A thread for each writer is most likely the team that OpenMP already has. It is that or none,
// since for a smaller team libgomp would end threads, and start them again for the caller's next.
cpu team_for(index_t writers, index_t pages) {
  constexpr index_t least_pages = 8;  // some 20 us of work on Zen 3
  const index_t threads = std::clamp<index_t>(writers, 1, thread_count(cpu{}));
  return {.threads = pages < std::max(threads, least_pages) ? 1 : static_cast<int>(threads)};
}

}  // namespace

template <real Out>
void store_totals(std::span<const std::unique_ptr<bin_writer>> writers, index_t bins, Out* out,
                  old_values old) {
  const auto page_count = static_cast<index_t>(pages_for(bins));
  const std::span all(out, static_cast<std::size_t>(bins));
  for_each_chunk(team_for(std::ssize(writers), page_count), page_count, 1, [&](range chunk) {
    std::vector<const page*> pages;
    for (index_t k = chunk.first; k < chunk.last; ++k) {
      const auto number = static_cast<std::size_t>(k);
      pages.clear();
      for (const std::unique_ptr<bin_writer>& each : writers) {
        if (const page* found = each->page_at(number)) pages.push_back(found);
      }
      const std::span rest = all.subspan(number * page::size);
      store_page<Out>(pages, rest.first(std::min(rest.size(), page::size)), old);
    }
  });
}

template void store_totals(std::span<const std::unique_ptr<bin_writer>>, index_t, float*,
                           old_values);
template void store_totals(std::span<const std::unique_ptr<bin_writer>>, index_t, double*,
                           old_values);

}  // namespace tally::detail::c_interface

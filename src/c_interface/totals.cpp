// Short sums settle nearly every bin, and a long accumulator takes the rest.
#include "c_interface/totals.hpp"

#include <algorithm>
#include <optional>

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

// Nothing, if the bin has no terms.
template <real Out>
std::optional<Out> total_of(page_list pages, std::size_t bin, Out old) {
  short_sum<Out> total{widen(old), 0};
  doubt spilled;
  bool any_terms = false;
  for_each_part(pages, bin, [&]<class Part>(const Part& part) {
    any_terms = true;
    if constexpr (std::is_same_v<Part, cell>) {
      total.add(short_sum<Out>{part.high, part.low}, spilled);
    } else {
      spilled(part);
    }
  });
  if (!any_terms) return std::nullopt;
  const auto [result, settled] = total.settle(spilled);
  // Rounding to float by way of an odd double fails where that double overflows.
  if (settled && is_finite(widen(result.value))) return result.value;
  return long_total(pages, bin, old);
}

template <real Out>
void store_page(page_list pages, std::span<Out> out, old_values old) {
  if (old == old_values::overwrite) std::ranges::fill(out, Out{0});
  if (pages.empty()) return;
  for (std::size_t bin = 0; bin < out.size(); ++bin) {
    const Out first = old == old_values::add ? out[bin] : neutral_term<Out>();
    if (const std::optional<Out> total = total_of(pages, bin, first)) out[bin] = *total;
  }
}

}  // namespace

template <real Out>
void store_totals(std::span<const std::unique_ptr<bin_writer>> writers, index_t bins, Out* out,
                  old_values old) {
  constexpr index_t pages_for_a_thread = 4;
  // A thread for each writer is most likely the team that OpenMP already has.
  const cpu on{.threads = static_cast<int>(
                   std::clamp<index_t>(std::ssize(writers), 1, thread_count(cpu{})))};
  const std::span all(out, static_cast<std::size_t>(bins));
  for_each_chunk(on, static_cast<index_t>(pages_for(bins)), pages_for_a_thread, [&](range chunk) {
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

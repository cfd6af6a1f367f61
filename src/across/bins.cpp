#include "across/bins.hpp"

#include <algorithm>
#include <optional>

#include "across/row_table.hpp"
#include "reduce/element_types.hpp"

namespace tally::detail {

struct merged_bins {
  team members;
  std::vector<limb_rows> windows;
};

template <class Sum>
void merge_bins(const team& members, any on, const bin_table<Sum>& bins,
                std::shared_ptr<merged_bins>& merged) {
  constexpr const char* name = "tally::bins::merge";
  const std::string full_name = sum_name<Sum>(name);
  collective call(members, full_name);
  std::optional<row_table<Sum>> table;
  call.attempt([&] { table.emplace(on, name, std::min(bins.count, window_size)); });
  require_one_size(call, bins.count, name, "bins");

  // Of the PEs that hold the last merge's sums, only the first gives them again.
  if (!merged || merged->members != members) {
    merged = std::make_shared<merged_bins>(merged_bins{members, {}});
  }
  std::vector<limb_rows>& common = merged->windows;
  const std::vector<bool> holders = call.gather(!common.empty());
  const bool gives = std::ranges::find(holders, true) - holders.begin() == members.rank();

  for (index_t first = 0; first < bins.count; first += window_size) {
    const range window{first, std::min(first + window_size, bins.count)};
    const auto which = static_cast<std::size_t>(first / window_size);
    limb_rows sums = limb_rows::empty<Sum>(window.size());
    call.attempt([&] {
      if (which == common.size()) common.push_back(sums);
      table.value().load_bins(bins, window);
      table.value().drain(sums);
      if (!gives) sums.subtract(common[which]);
    });
    sums.merge(call);
    call.attempt([&] {
      sums.carry();
      table.value().store_bins(sums, bins, first);
      common[which] = std::move(sums);
    });
  }
  call.attempt([&] { synchronize(on); });
  call.agree();
}

#define TALLY_INSTANTIATE(T) \
  template void merge_bins(const team&, any, const bin_table<T>&, std::shared_ptr<merged_bins>&);
TALLY_FOR_EACH_SUM(TALLY_INSTANTIATE)

}  // namespace tally::detail

#include "integrate/totals.hpp"

#include <algorithm>
#include <tally/detail/exact/rounding.hpp>

namespace tally::detail {

static_assert(totals_layout::limb_count == long_sum<double>::limb_count);
// A GPU's table starts at 2^-1075.
static_assert(long_sum<double>::unit_exponent + digit_bits * totals_layout::first_table_limb ==
              -1075);

pass_totals::pass_totals(totals_layout layout, const task& pass)
    : layout_(layout),
      words_(static_cast<std::size_t>(
          pass.kind == sampler::vegas ? layout.cells() + (1 << pass.cell_bits) : layout.bins())) {}

bool pass_totals::has_shape_of(const pass_totals& other) const {
  return layout_.values == other.layout_.values && layout_.dimensions == other.layout_.dimensions &&
         words_.size() == other.words_.size();
}

void pass_totals::merge(std::span<const std::uint64_t> other) {
  const auto maxima = static_cast<std::size_t>(layout_.limbs(0));
  for (std::size_t k = 0; k < maxima; ++k) words_[k] = std::max(words_[k], other[k]);
  for (std::size_t k = maxima; k < words_.size(); ++k) words_[k] += other[k];
  carry();
}

void pass_totals::add_to_sum(int which, long_sum<double> more) {
  more.normalize();
  const std::int64_t* digit = more.word;
  for (std::uint64_t& limb : limbs(which)) limb += static_cast<std::uint64_t>(*digit++);
}

std::optional<index_t> pass_totals::first_bad() const {
  const std::uint64_t word = words_[totals_layout::first_bad];
  return word == 0 ? std::nullopt : std::optional(static_cast<index_t>(~word));
}

double pass_totals::largest_difference(int value) const {
  return bit_cast<double>(words_[static_cast<std::size_t>(totals_layout::largest(value))] << 32);
}

long_sum<double> pass_totals::sum(int which) const {
  long_sum<double> result{};
  std::copy_n(words_.begin() + layout_.limbs(which), totals_layout::limb_count, result.word);
  result.word[long_sum<double>::load] = 1;
  return result;
}

std::span<const std::uint64_t> pass_totals::bin_weights() const {
  return {words_.begin() + layout_.bins(), words_.begin() + layout_.cells()};
}

std::span<const std::uint64_t> pass_totals::cell_weights() const {
  return {words_.begin() + layout_.cells(), words_.end()};
}

void pass_totals::transfer(archive& file) {
  file(layout_.values, layout_.dimensions, words_);
  if (!file.reading()) return;
  file.require(layout_.values >= 1 && layout_.values <= most_values);
  file.require(words_.size() >= static_cast<std::size_t>(layout_.bins()) && !first_bad());
  carry();
  for (int which = 0; which < 2 * layout_.values; ++which) {
    file.require(limbs(which).back() + 1 <= 1);
  }
}

std::span<std::uint64_t> pass_totals::limbs(int which) {
  return {words_.begin() + layout_.limbs(which), totals_layout::limb_count};
}

// Leaves digits of 32 bits, so that any number of merges may follow.
void pass_totals::carry() {
  for (int which = 0; which < 2 * layout_.values; ++which) {
    const std::span<std::uint64_t> digits = limbs(which);
    for (std::size_t k = 0; k + 1 < digits.size(); ++k) {
      digits[k + 1] +=
          static_cast<std::uint64_t>(static_cast<std::int64_t>(digits[k]) >> digit_bits);
      digits[k] &= digit_mask;
    }
  }
}

double mean_of(const long_sum<double>& sum, index_t count) {
  leading_bits total = leading_bits_of(sum, {0, long_sum<double>::limb_count});
  if (total.magnitude == 0) return 0;
  const int shift = bit_width(static_cast<uint128>(count)) - 1;
  total.exponent -= shift;
  return round_to_nearest<double>(total) /
         (static_cast<double>(count) / static_cast<double>(index_t{1} << shift));
}

}  // namespace tally::detail

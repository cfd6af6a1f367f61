// tally_accumulator: the terms that wait, in front of a vector sum's state.
#include <tally.h>

#include <cstring>
#include <type_traits>

#include "c_interface/failure.hpp"
#include "c_interface/narrowing.hpp"
#include "core/default_float_mode.hpp"
#include "exact/block_kernels.hpp"
#include "exact/table_total.hpp"

namespace tally::detail::c_interface {
namespace {

using state = vector_sum_state<double>;

// The state is aligned more strictly than malloc's memory, so where it lies among the private words
// depends on their address. Word 0 says where it was put, and a copy may have to move it.
constexpr std::size_t word_bytes = sizeof(std::uint64_t);
static_assert(std::is_trivially_copyable_v<state>);
static_assert(alignof(state) + sizeof(state) <= sizeof(tally_accumulator::detail_state));
static_assert(sizeof(tally_accumulator) == std::size_t{48} * 1024);

std::size_t aligned_word(const tally_accumulator& sum) {
  const auto address = reinterpret_cast<std::uintptr_t>(sum.detail_state);
  return (alignof(state) - (address % alignof(state))) / word_bytes;
}

state& state_of(tally_accumulator& sum) {
  std::uint64_t* const words = sum.detail_state;
  const std::size_t place = aligned_word(sum);
  if (words[0] != place) {
    std::memmove(words + place, words + words[0], sizeof(state));
    words[0] = place;
  }
  return *std::launder(reinterpret_cast<state*>(words + place));
}

void add_terms(state& to, const double* terms, index_t count) {
  const default_float_mode mode;
  block_kernels<double>::add(to, terms, count);
}

// It writes nothing to `sum`, so several threads may read one at once.
long_sum<double> total_of(const tally_accumulator& sum) {
  state scratch;
  const std::uint64_t* const place = sum.detail_state + sum.detail_state[0];
  if (sum.detail_state[0] == aligned_word(sum)) {
    const state& held = *std::launder(reinterpret_cast<const state*>(place));
    scratch.sum = held.sum;
    scratch.for_terms = held.for_terms;
    add_table(scratch.sum, held.table);
  } else {
    std::memcpy(static_cast<void*>(&scratch), place, sizeof(state));
  }
  add_terms(scratch, sum.detail_terms, static_cast<index_t>(sum.detail_waiting));
  add_table(scratch.sum, scratch.table);
  return scratch.sum;
}

}  // namespace
}  // namespace tally::detail::c_interface

using namespace tally::detail::c_interface;

void tally_accumulator_init(tally_accumulator* sum) {
  sum->detail_waiting = 0;
  sum->detail_state[0] = aligned_word(*sum);
  new (sum->detail_state + sum->detail_state[0]) state;  // `state{}` would zero the table
}

void tally_detail_accumulator_full(tally_accumulator* sum) {
  add_terms(state_of(*sum), sum->detail_terms, TALLY_DETAIL_ACCUMULATOR_TERMS);
}

void tally_accumulator_add_array(tally_accumulator* sum, const double* terms, int64_t count) {
  require_array(__func__, terms, count);
  add_terms(state_of(*sum), terms, count);
}

void tally_accumulator_merge(tally_accumulator* into, const tally_accumulator* from) {
  const auto total = total_of(*from);
  state_of(*into).sum.merge(total);
}

double tally_accumulator_value(const tally_accumulator* sum) {
  return round_as<double>(total_of(*sum));
}

float tally_accumulator_value_float(const tally_accumulator* sum) {
  return round_as<float>(total_of(*sum));
}

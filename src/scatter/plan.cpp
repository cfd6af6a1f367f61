#include <fmt/core.h>

#include "reduce/element_types.hpp"
#include "scatter/groups.hpp"

namespace tally::detail {
namespace {

// One offset more than there are targets. No memory holds the greatest count, so it may stay.
index_t offsets_for(index_t out_size) { return lesser<index_t>(out_size, INT64_MAX - 1) + 1; }

std::string describe(any on) {
  return on.is_gpu() ? fmt::format("GPU {}", on.as_gpu()->device) : "the CPU";
}

}  // namespace

plan_state::plan_state(any on, const index_array& targets, index_t out_size)
    : on_(on),
      offsets_(on, offsets_for(out_size), target_list{targets, 0}.position_size(), 1, nullptr),
      order_(on, targets.size + order_padding, target_list{targets, 0}.position_size(), 1,
             nullptr) {
  argument_checks(on, plan_name).reachable({"targets", targets});
  const target_list list{targets, out_size};
  groups_ = list.groups_in(offsets_.data(), order_.data());
  if (on.is_gpu()) {
    groups_.all_small = group_on_gpu(*on.as_gpu(), list, offsets_.data(), order_.data());
  } else {
    group_on_cpu(*on.as_cpu(), list, offsets_.data(), order_.data());
  }
}

index_t plan_state::check(any on, int targets_in_element,
                          std::initializer_list<named_array> outs) const {
  if (on.is_gpu() != on_.is_gpu() || (on.is_gpu() && on.as_gpu()->device != on_.as_gpu()->device)) {
    throw exception(failure::invalid_argument,
                    fmt::format("this {} was made on {}, and cannot run on {}: make one there",
                                plan_name, describe(on_), describe(on)));
  }
  if (groups_.order.size % targets_in_element != 0) {
    throw exception(failure::invalid_argument,
                    fmt::format("this {} has {} targets, which do not divide among elements of {}: "
                                "return contributions for as many targets as an element has",
                                plan_name, groups_.order.size, targets_in_element));
  }
  const argument_checks check(on, plan_name);
  for (const named_array* out = outs.begin(); out != outs.end(); ++out) {
    check.sized(*out, groups_.segments.count(), "the size that the plan was made for");
    check.reachable(*out);
    for (const named_array* earlier = outs.begin(); earlier != out; ++earlier) {
      named_array other = *earlier;
      other.name = "an earlier output";
      check.apart(other, *out);
    }
  }
  return groups_.order.size / targets_in_element;
}

void plan_state::check(any on, const named_array& values, const named_array& out) const {
  const argument_checks checks(on, plan_name);
  checks.sized(values, check(on, 1, {out}), "one for each target");
  checks.input(values, out);
}

std::unique_ptr<allocation> plan_state::borrow(std::size_t bytes) const {
  const auto count = static_cast<index_t>(bytes);
  const std::scoped_lock lock(mutex_);
  if (spare_ && spare_->count() >= count) return std::move(spare_);
  spare_.reset();
  return std::make_unique<allocation>(cpu{}, count, 1, 1, nullptr);
}

void plan_state::give_back(std::unique_ptr<allocation> memory) const {
  const std::scoped_lock lock(mutex_);
  spare_ = std::move(memory);
}

void throw_empty_plan() {
  throw exception(
      failure::invalid_argument,
      fmt::format("this {} is empty, or was moved from: make it with targets", plan_name));
}

template <class T>
bool add_groups_on_cpu(cpu on, const target_groups& groups, const T* values, sum_t<T>* out) {
  const auto fetch = [&](range terms, stored_t<T>* __restrict block) {
    const index_array order = groups.order;
    const T* const from = values;
    for (index_t k = 0; k < terms.size(); ++k)
      block[k] = stored<T>::from(from[order[terms.first + k]]);
    return block;
  };
  return cpu_segments<stored_t<T>>::sum(on, groups.segments, {fetch, array_grain}, {out, true});
}

#define TALLY_INSTANTIATE(T) \
  template bool add_groups_on_cpu(cpu, const target_groups&, const T*, sum_t<T>*);
TALLY_FOR_EACH_ELEMENT(TALLY_INSTANTIATE)
TALLY_FOR_EACH_PRODUCT(TALLY_INSTANTIATE)

}  // namespace tally::detail

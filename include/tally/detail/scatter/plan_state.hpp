// What a scatter_plan holds: the positions of its terms, sorted by target.
//
// A scatter is then a ragged segmented sum, with a segment for each target.
#pragma once

#include <mutex>
#include <tally/reduce/segments.hpp>

namespace tally::detail {

inline constexpr const char* scatter_add_name = "tally::scatter_add";
inline constexpr const char* plan_name = "tally::scatter_plan";

inline constexpr index_t order_padding = 3;

// Target j has the terms at positions order[k], for each k in segment j.
struct target_groups {
  ragged_segments segments;
  index_array order;  // a GPU reads it in 16-byte words, so `order_padding` more must be there
  // Whether positions have 32 bits, and a GPU lane can take any group by itself.
  bool all_small = false;
};

class TALLY_API plan_state {
 public:
  plan_state(any on, const index_array& targets, index_t out_size);

  [[nodiscard]] any on() const { return on_; }
  [[nodiscard]] const target_groups& groups() const { return groups_; }

  // Throws unless `on` has the plan's device, the outputs suit the plan and are apart, and the
  // targets divide among elements. Returns how many elements there are.
  index_t check(any on, int targets_in_element, std::initializer_list<named_array> outs) const;
  // The same for an array of terms.
  void check(any on, const named_array& values, const named_array& out) const;

  // Host memory for terms. Fresh pages would cost more than the sums, so the plan keeps them.
  [[nodiscard]] std::unique_ptr<allocation> borrow(std::size_t bytes) const;
  void give_back(std::unique_ptr<allocation> memory) const;

 private:
  any on_;
  allocation offsets_;
  allocation order_;
  target_groups groups_;
  mutable std::mutex mutex_;
  mutable std::unique_ptr<allocation> spare_;
};

[[noreturn]] TALLY_API void throw_empty_plan();

// Adds `values` to `out` by the groups, and returns whether every total fits. The library has it
// for stored terms and for elements.
template <class T>
[[nodiscard]] TALLY_API bool add_groups_on_cpu(cpu on, const target_groups& groups, const T* values,
                                               sum_t<T>* out);

// What a plan's function returns, as a table of terms.
template <class Result>
struct yield_of {
  using term = Result;
  static constexpr int targets = 1;
  static constexpr int arrays = 1;

  template <std::size_t Array>
  TALLY_DETAIL_INLINE static term at(const Result& x, int /*target*/) {
    return x;
  }
};

template <class Term, class... Others>
struct yield_of<values<Term, Others...>> {
  static_assert((std::is_same_v<Term, Others> && ...),
                "the tally::values of a plan must all be of one type");
  using term = Term;
  static constexpr int targets = 1;
  static constexpr int arrays = 1 + sizeof...(Others);

  template <std::size_t Array>
  TALLY_DETAIL_INLINE static term at(const values<Term, Others...>& x, int /*target*/) {
    return item<Array>(x);
  }
};

template <class Term, int Targets, int Arrays>
struct yield_of<contributions<Term, Targets, Arrays>> {
  using term = Term;
  static constexpr int targets = Targets;
  static constexpr int arrays = Arrays;

  template <std::size_t Array>
  TALLY_DETAIL_INLINE static term at(const contributions<Term, Targets, Arrays>& x, int target) {
    return x(target, Array);
  }
};

// Checks the outputs of a function that returns `Result`, and returns how many elements there are.
// `Outs` are as forwarding references deduced them.
template <class Result, class... Outs>
index_t checked_elements(any on, const plan_state& plan, std::remove_reference_t<Outs>&... outs) {
  using yield = yield_of<Result>;
  static_assert(yield::arrays == sizeof...(Outs),
                "a plan's function must return terms for as many arrays as there are outputs");
  return plan.check(on, yield::targets,
                    {named_array("out", output_span<sum_t<typename yield::term>, Outs>(outs))...});
}

// Writes one element's terms. Each array has `array_step` of them.
template <class Result, std::size_t... Array>
TALLY_DETAIL_INLINE void store_terms(const Result& x,
                                     stored_t<typename yield_of<Result>::term>* first,
                                     index_t target_step, index_t array_step,
                                     std::index_sequence<Array...> /*arrays*/) {
  using yield = yield_of<Result>;
  TALLY_DETAIL_UNROLL
  for (int target = 0; target < yield::targets; ++target) {
    ((first[index_t{Array} * array_step + target * target_step] =
          stored<typename yield::term>::from(yield::template at<Array>(x, target))),
     ...);
  }
}

}  // namespace tally::detail

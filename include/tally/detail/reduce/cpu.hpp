// The CPU back end. Each thread fills a block with terms in one vector loop, and adds it in
// another.
#pragma once

#include <mutex>
#include <tally/detail/core/vector_loop.hpp>
#include <tally/detail/exact/digit_sums.hpp>
#include <tally/detail/exact/vector_sum.hpp>
#include <tally/detail/reduce/operations.hpp>
#include <tally/detail/reduce/order.hpp>

namespace tally::detail {

// One thread's part of an operation: put() each term of a block, end_block(), and at last total().
// Blocks start uninitialized, since zeroing them would outlast a short sum.
template <class Op>
class cpu_collector;

template <real T>
class cpu_collector<exact_op<T>> {
 public:
  explicit cpu_collector(const exact_op<T>& /*op*/) {}
  TALLY_DETAIL_LOOP_LAYER void put(int slot, T x) { block_[slot] = x; }
  TALLY_DETAIL_LOOP_LAYER void end_block(int length) { sum_.add(block_, length); }
  void add_in_place(const T* terms, int length) { sum_.add(terms, length); }
  long_sum<T> total() { return sum_.total(); }

 private:
  alignas(64) T block_[block_length];
  vector_sum<T> sum_;
};

template <real T>
class cpu_collector<exact_op<product<T>>> {
 public:
  explicit cpu_collector(const exact_op<product<T>>& /*op*/) {}
  TALLY_DETAIL_LOOP_LAYER void put(int slot, product<T> x) {
    a_[slot] = x.a;
    b_[slot] = x.b;
  }
  TALLY_DETAIL_LOOP_LAYER void end_block(int length) { sum_.add_products(a_, b_, length); }
  long_sum<T> total() { return sum_.total(); }

 private:
  alignas(64) T a_[block_length];
  alignas(64) T b_[block_length];
  vector_sum<T> sum_;
};

template <class Term>
  requires integer<sum_t<Term>>
class cpu_collector<exact_op<Term>> {
  // Bytes would make the compiler unroll the user's loop to fill a vector with them.
  using stored = std::conditional_t<std::is_same_v<Term, bool>, std::int32_t, Term>;

 public:
  explicit cpu_collector(const exact_op<Term>& /*op*/) {}
  TALLY_DETAIL_LOOP_LAYER void put(int slot, Term x) { block_[slot] = x; }

  TALLY_DETAIL_LOOP_LAYER void end_block(int length) {
    digit_sums<stored> digits;
    for (int slot = 0; slot < length; ++slot) digits.add(block_[slot]);
    for (int k = 0; k < digits.count; ++k) sum_.word[k] += digits.sum[k];
    sum_.add_load(length);
  }

  long_sum<sum_t<Term>> total() { return sum_; }

 private:
  alignas(64) stored block_[block_length];
  long_sum<sum_t<Term>> sum_{};
};

template <class Reducer>
class cpu_collector<fold_op<Reducer>> {
  using value = typename fold_op<Reducer>::state;
  // Joining apart from the user's loop lets that loop vectorize even where the join cannot.
  // Large values would crowd the cache, and are joined as they come.
  static constexpr bool staged =
      sizeof(value) <= 16 && std::is_trivially_default_constructible_v<value>;

 public:
  explicit cpu_collector(const fold_op<Reducer>& op)
      : reducer_(op.reducer), total_(op.identity()) {}

  TALLY_DETAIL_LOOP_LAYER void put([[maybe_unused]] int slot, const value& x) {
    if constexpr (staged) {
      block_[slot] = x;
    } else {
      total_ = reducer_.join(total_, x);
    }
  }

  TALLY_DETAIL_LOOP_LAYER void end_block([[maybe_unused]] int length) {
    if constexpr (staged) {
      value total = total_;
      for (int slot = 0; slot < length; ++slot) total = reducer_.join(total, block_[slot]);
      total_ = total;
    }
  }

  value total() { return total_; }

 private:
  Reducer reducer_;
  value total_;
  std::conditional_t<staged, value, char> block_[staged ? block_length : 1];
};

// Finding a block's least key vectorizes, and few blocks then need a search for its index.
template <class Key>
class cpu_collector<fold_op<first_least_key<Key>>> {
 public:
  explicit cpu_collector(const fold_op<first_least_key<Key>>& op) : total_(op.identity()) {}

  TALLY_DETAIL_LOOP_LAYER void put(int slot, indexed_key<Key> x) {
    keys_[slot] = x.key;
    first_index_ = x.index - slot;
  }

  TALLY_DETAIL_LOOP_LAYER void end_block(int length) {
    Key least = ~Key{0};
    for (int slot = 0; slot < length; ++slot) least = lesser(least, keys_[slot]);
    if (least > total_.key || (least == total_.key && first_index_ > total_.index)) return;
    int slot = 0;
    while (keys_[slot] != least) ++slot;
    total_ = {least, first_index_ + slot};
  }

  indexed_key<Key> total() { return total_; }

 private:
  alignas(64) Key keys_[block_length];
  index_t first_index_ = 0;
  indexed_key<Key> total_;
};

template <std::size_t... Index, class... Ops>
class cpu_collector<indexed_joint_op<std::index_sequence<Index...>, Ops...>> {
  using op_type = joint_op<Ops...>;

 public:
  explicit cpu_collector(const op_type& op)
      : parts_{{cpu_collector<Ops>(item<Index>(op.parts))}...} {}

  TALLY_DETAIL_LOOP_LAYER void put(int slot, const typename op_type::term& x) {
    (item<Index>(parts_).put(slot, item<Index>(x)), ...);
  }
  TALLY_DETAIL_LOOP_LAYER void end_block(int length) {
    (item<Index>(parts_).end_block(length), ...);
  }
  typename op_type::state total() { return {{item<Index>(parts_).total()}...}; }

 private:
  items<cpu_collector<Ops>...> parts_;
};

template <class Recipe>
struct reducing_sink {
  Recipe recipe;
  cpu_collector<decltype(Recipe::op)> collector;

  explicit reducing_sink(const Recipe& r) : recipe(r), collector(r.op) {}

  template <class Caller>
  TALLY_DETAIL_LOOP_LAYER void take(const Caller& f, int slot, index_t i) {
    collector.put(slot, recipe.lift(f(slot, i), i));
  }
  TALLY_DETAIL_LOOP_LAYER void end_block(int length) { collector.end_block(length); }
};

struct discarding_sink {
  template <class Caller>
  TALLY_DETAIL_LOOP_LAYER void take(const Caller& f, int slot, index_t i) {
    static_cast<void>(f(slot, i));
  }
  TALLY_DETAIL_LOOP_LAYER void end_block(int /*length*/) {}
};

// A lambda may cost anything, so even one index is worth a thread.
inline constexpr index_t lambda_grain = 1;
// Waking a thread takes about as long as adding this many elements, as measured on Zen 3.
inline constexpr index_t array_grain = 16384;

// Merges the state that `part(worker&)` returns on each thread.
template <class Op, class Part>
typename Op::state merge_over_threads(cpu on, range indices, index_t grain, const Op& op,
                                      const Part& part) {
  typename Op::state total = op.identity();
  run_on_threads(on, indices, grain, [&](worker& thread) {
    const typename Op::state mine = part(thread);
    const std::scoped_lock<worker> merging(thread);
    op.merge(total, mine);
  });
  return total;
}

inline namespace TALLY_DETAIL_COMPILER {

template <class Recipe, class F>
auto reduce_on_cpu(cpu on, range indices, index_t grain, const Recipe& recipe, const F& f) {
  return merge_over_threads(on, indices, grain, recipe.op, [&](worker& thread) {
    // Each floating-point sum takes 40 KB, and OMP_STACKSIZE may be small.
    const auto sink = std::make_unique<reducing_sink<Recipe>>(recipe);
    visit_share(thread, f, *sink);
    return sink->collector.total();
  });
}

template <class F>
void for_each_on_cpu(cpu on, range indices, const F& f) {
  run_on_threads(on, indices, lambda_grain, [&](worker& thread) {
    discarding_sink sink;
    visit_share(thread, f, sink);
  });
}

}  // namespace TALLY_DETAIL_COMPILER
}  // namespace tally::detail

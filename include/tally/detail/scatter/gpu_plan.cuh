// A plan on the GPU: it gathers each target's terms, after storing those that a function gives.
#pragma once

#include <tally/detail/scatter/plan_state.hpp>

namespace tally::detail {

// The terms for one target of every element lie together. So the stores of neighbouring elements
// coalesce, and on a mesh the loads of neighbouring nodes do too.
template <class Term, int Targets = 1>
struct gathered_terms {
  const Term* values;
  index_array order;
  index_t elements = 0;

  TALLY_DETAIL_DEVICE Term operator()(index_t /*segment*/, index_t k) const {
    return at(static_cast<std::uint64_t>(order[k]));
  }

  [[nodiscard]] TALLY_DETAIL_DEVICE Term at(std::uint64_t position) const {
    return values[position % Targets * static_cast<std::uint64_t>(elements) + position / Targets];
  }
};

// Neighbouring lanes read the order about a batch apart, so word by word, each load would cost the
// L1 cache eight turns. This makes three wide loads, and shifts out what came before `first`.
template <class Term, int Targets>
TALLY_DETAIL_DEVICE void gather_batch(const gathered_terms<Term, Targets>& terms,
                                      std::uint32_t first, int count, Term (&batch)[8]) {
  const auto skip = static_cast<int>(first % 4);
  const uint4* const quads = static_cast<const uint4*>(terms.order.data) + first / 4;
  const uint4 loaded[] = {quads[0], skip + count > 4 ? quads[1] : uint4{},
                          skip + count > 8 ? quads[2] : uint4{}};
  std::uint32_t word[12];
  memcpy(word, loaded, sizeof word);
  TALLY_DETAIL_UNROLL
  for (int k = 0; k < 9; ++k) word[k] = (skip & 2) != 0 ? word[k + 2] : word[k];
  TALLY_DETAIL_UNROLL
  for (int k = 0; k < 8; ++k) {
    const std::uint32_t position = (skip & 1) != 0 ? word[k + 1] : word[k];
    batch[k] = k < count ? terms.at(position) : neutral_term<Term>();
  }
}

// A thread for each target, as suits a mesh. The groups are `all_small`.
template <class Term, int Targets>
__global__ void __launch_bounds__(block_threads, segment_blocks_resident)
    small_groups_kernel(gathered_terms<Term, Targets> terms, const std::uint32_t* offsets,
                        index_t targets, sum_t<Term>* out, fault* record) {
  using sum_type = sum_t<Term>;
  const index_t target = segment_in_block(blockIdx.x, 0);
  const bool exists = target < targets;
  std::uint32_t first = exists ? offsets[target] : 0;
  int left = exists ? static_cast<int>(offsets[target + 1] - first) : 0;
  const bool writes = left > 0;
  const sum_type old = writes ? out[target] : sum_type{};
  notes_for<sum_type, Term> notes;
  lane_sum sum(notes);
  for (; left > 0; left -= 8, first += 8) {
    Term batch[8];
    gather_batch(terms, first, lesser(left, 8), batch);
    sum.add(batch);
  }
  sum.add_one(old);
  const rounded<sum_type> total = sum.finish(group_of(1));
  if (writes) store_or_report(total, out[segment_in_block(blockIdx.x, 0)], record);
}

template <class Term, int Targets>
void add_gathered(const gpu_call& call, const target_groups& groups,
                  const gathered_terms<Term, Targets>& terms, sum_t<Term>* out) {
  if (!groups.all_small) {
    sum_ragged<sum_t<Term>>(call, groups.segments, terms, {out, true});
  } else if (const index_t targets = groups.segments.count(); targets > 0) {
    with_overflow_record<sum_t<Term>>(call, [&](fault* record) {
      launcher<small_groups_kernel<Term, Targets>>::launch(
          call, blocks_for_groups(targets, 0), terms,
          static_cast<const std::uint32_t*>(groups.segments.offsets.data), targets, out, record);
    });
  }
}

template <class Result, class F>
struct element_storer {
  using yield = yield_of<Result>;

  F f;
  stored_t<typename yield::term>* terms;
  index_t elements;

  TALLY_DETAIL_DEVICE void operator()(index_t element) const {
    store_terms<Result>(f(element), terms + element, elements, elements * yield::targets,
                        std::make_index_sequence<yield::arrays>{});
  }
};

template <class Result, class F, class Sum, std::size_t Arrays>
void add_planned_on_gpu(gpu on, const plan_state& plan, index_t elements, const F& f,
                        Sum* const (&outs)[Arrays]) {
  using term = stored_t<typename yield_of<Result>::term>;
  const gpu_call call(on, plan_name);
  const target_groups& groups = plan.groups();
  const index_t count = groups.order.size;
  const stream_memory scratch(call, Arrays * static_cast<std::size_t>(count) * sizeof(term));
  auto* terms = static_cast<term*>(scratch.data());
  for_each_on_gpu(on, {0, elements}, element_storer<Result, F>{f, terms, elements});
  for (Sum* const out : outs) {
    add_gathered(call, groups,
                 gathered_terms<term, yield_of<Result>::targets>{terms, groups.order, elements},
                 out);
    terms += count;
  }
}

}  // namespace tally::detail

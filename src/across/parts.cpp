// Many sums across a team, a window at a time: add the PE's own terms, merge, and round.
#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "across/row_table.hpp"
#include "core/chunks.hpp"
#include "reduce/element_types.hpp"

namespace tally::detail {
namespace {

// From this length, a call for each segment costs less than storing its terms.
index_t least_for_own_call(any on) { return on.is_gpu() ? index_t{1} << 20 : index_t{1} << 13; }

// How many of a function's terms are stored at a time.
index_t block_size(any on) { return on.is_gpu() ? index_t{1} << 24 : index_t{1} << 18; }

// A shape whose offsets the host can read, and has checked.
class host_shape {
 public:
  host_shape(any on, const char* name, const part_shape& shape) : shape_(shape) {
    index_array& offsets = shape_.ragged.offsets;
    if (on.is_gpu() && shape.is_ragged()) {
      const index_t size = offsets.size * (offsets.wide ? 8 : 4);
      copy_ = buffer<std::byte>(cpu{}, size);
      copy_bytes(on, name, copy_.data(), offsets.data, static_cast<std::size_t>(size));
      offsets.data = copy_.data();
    }
    if (shape.is_ragged()) require_good_offsets(host_threads(on), shape_.ragged);
  }

  [[nodiscard]] range positions(range segments) const {
    return {shape_.start(segments.first), shape_.start(segments.last)};
  }

  static cpu host_threads(any on) { return on.is_gpu() ? cpu{} : *on.as_cpu(); }

 private:
  part_shape shape_;
  buffer<std::byte> copy_;
};

template <class T>
class own_terms {
 public:
  using sum_type = sum_t<T>;

  own_terms(any on, const char* name, const part<T>& own)
      : on_(on),
        own_(&own),
        shape_(on, name, own.shape),
        table_(on, name, std::min(own.out.size(), window_size)) {}

  // Adds this PE's terms for the team's segments from `first` on.
  void add_to(limb_rows& sums, index_t first) {
    const range mine = own_->shape.segments;
    const range shared{std::max(first, mine.first), std::min(first + sums.count(), mine.last)};
    if (shared.last <= shared.first) return;
    const table_columns columns{{shared.first - mine.first, shared.last - mine.first},
                                shared.first - first};
    if (own_->sum_of && own_->shape.length >= least_for_own_call(on_)) {
      add_whole_segments(sums, columns);
      return;
    }
    const range all = shape_.positions(columns.segments);
    for (index_t done = all.first; done < all.last;) {
      const range batch{done, done + std::min(row_table<sum_type>::most_terms, all.last - done)};
      add_batch(columns, batch);
      table_.drain(sums);
      done = batch.last;
    }
  }

 private:
  void add_whole_segments(limb_rows& sums, table_columns columns) const {
    for (index_t k = 0; k < columns.segments.size(); ++k) {
      const long_sum<sum_type> sum = own_->sum_of(columns.segments.first + k);
      for (int word = 0; word < sums.words(); ++word) {
        if (sum.word[word] != 0) sums.row(word)[columns.first_column + k] = sum.word[word];
      }
    }
  }

  void add_batch(table_columns columns, range batch) {
    if (!own_->fill) {
      table_.add_terms(own_->shape, columns, batch, term_array<T>{own_->values, 0, own_->order});
      return;
    }
    const index_t size = std::min(batch.size(), block_size(on_));
    if (block_.size() < size) block_ = buffer<T>(on_, size);
    for (index_t first = batch.first; first < batch.last; first += size) {
      const range positions{first, std::min(first + size, batch.last)};
      own_->fill(positions, block_.data());
      table_.add_terms(own_->shape, columns, positions, term_array<T>{block_.data(), first, {}});
    }
  }

  any on_;
  const part<T>* own_;
  host_shape shape_;
  row_table<sum_type> table_;
  buffer<T> block_;
};

// Returns whether every total fits.
template <class Sum>
bool round_window(any on, const char* name, const limb_rows& sums, Sum* out, bool adds) {
  constexpr index_t grain = 1024;
  std::vector<Sum> values(static_cast<std::size_t>(sums.count()));
  const std::size_t size = values.size() * sizeof(Sum);
  if (adds || integer<Sum>) copy_bytes(on, name, values.data(), out, size);
  const std::vector<int> used = sums.used();
  std::atomic<bool> fits = true;
  for_each_index(host_shape::host_threads(on), sums.count(), grain, [&](index_t k) {
    Sum& value = values[static_cast<std::size_t>(k)];
    ranged_sum<Sum> sum;
    sum.clear();
    sums.enter_into(sum, k, used);
    if (adds && sum.word(long_sum<Sum>::terms) == 0) return;
    if (adds) enter(value, sum);
    if (!store_if_it_fits(sum.round(), value)) fits = false;
  });
  copy_bytes(on, name, out, values.data(), size);
  return fits;
}

// From the first segment that any PE names to the last.
range all_segments(collective& call, const char* name, range mine, index_t out_size) {
  require_one_size(call, out_size, name, "elements of out");
  call.merge(mine, [](range& total, range part) {
    if (total.size() == 0) total = part;
    if (part.size() > 0) total = {lesser(total.first, part.first), greater(total.last, part.last)};
  });
  if (int128{mine.last} - mine.first == out_size) return mine;
  throw exception(failure::invalid_argument,
                  fmt::format("{} was given out of {} elements, and needs one for each of the "
                              "team's segments, from {} up to {}",
                              name, out_size, mine.first, mine.last));
}

// Returns whether every total fits.
template <class T>
bool sum_part(collective& call, any on, const part<T>& own) {
  const char* name = own.adds ? "a scatter" : segmented_sum_name;
  std::unique_ptr<own_terms<T>> terms;
  call.attempt([&] { terms = std::make_unique<own_terms<T>>(on, name, own); });
  const range segments = all_segments(call, name, own.shape.segments, own.out.size());
  bool fits = true;
  for (index_t done = 0; done < segments.size(); done += window_size) {
    limb_rows sums = limb_rows::empty<sum_t<T>>(std::min(window_size, segments.size() - done));
    call.attempt([&] { terms->add_to(sums, segments.first + done); });
    sums.merge(call);
    call.attempt([&] { fits &= round_window(on, name, sums, own.out.data() + done, own.adds); });
  }
  return fits;
}

}  // namespace

template <class T>
void sum_parts(collective& call, any on, span<const part<T>> parts) {
  bool fits = true;
  for (const part<T>& own : parts) fits &= sum_part(call, on, own);
  if (!fits) call.attempt([] { fail_integer_overflow(); });
  call.agree();
}

#define TALLY_INSTANTIATE(T) template void sum_parts(collective&, any, span<const part<T>>);
TALLY_FOR_EACH_ELEMENT(TALLY_INSTANTIATE)
TALLY_FOR_EACH_PRODUCT(TALLY_INSTANTIATE)

}  // namespace tally::detail

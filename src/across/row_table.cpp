// One source for both back ends: it is compiled as CUDA where there is CUDA.
#include "across/row_table.hpp"

#include <tally/detail/exact/short_sum.hpp>

#include "core/chunks.hpp"
#include "reduce/element_types.hpp"

namespace tally::detail {
namespace {

template <class Step>
void run_steps(any on, index_t count, index_t grain, const Step& step) {
  if (!on.is_gpu()) {
    for_each_index(*on.as_cpu(), count, grain, step);
    return;
  }
  with_device_half<any>(step, [&](const auto& device_step) {
    for_each_on_gpu(*on.as_gpu(), range{0, count}, device_step);
  });
}

template <class Sum>
struct rows_view {
  static constexpr int words = long_sum<Sum>::load;

  std::int64_t* flags;
  index_t columns;

  [[nodiscard]] TALLY_DETAIL_INLINE std::int64_t* row(int word) const {
    return flags + words + word * columns;
  }

  TALLY_DETAIL_INLINE void add(int word, index_t column, std::int64_t value) const {
    if (value == 0) return;
    fetch_add(row(word)[column], value);
    if (peek(flags[word]) == 0) exchange(flags[word], 1);
  }
};

// One sum of the table, as a sink for terms and for a short sum's spills.
template <class Sum>
struct column_sink {
  using layout = long_sum<Sum>;

  rows_view<Sum> rows;
  index_t column;

  TALLY_DETAIL_INLINE void raise(int counter) const {
    if (peek(rows.row(counter)[column]) == 0) rows.add(counter, column, 1);
  }

  template <int Count>
  TALLY_DETAIL_INLINE void add_digits(const digits<Count>& cut) const {
    for (int k = 0; k < Count; ++k) rows.add(cut.first + k, column, cut.digit[k]);
  }

  template <class Term>
  TALLY_DETAIL_HOST_DEVICE __attribute__((noinline)) void operator()(const Term& spilled) const {
    enter(spilled, *this);
  }
};

// Adds one piece of the positions, with a short sum for each segment that it crosses.
template <class T>
struct add_piece {
  using sum_type = sum_t<T>;

  rows_view<sum_type> rows;
  part_shape shape;
  table_columns columns;
  range positions;
  index_t piece_length;
  term_array<T> terms;

  // The last segment, from `low` on, that starts at or before the position.
  [[nodiscard]] TALLY_DETAIL_INLINE index_t segment_at(index_t position, index_t low) const {
    if (shape.start(low + 1) > position) return low;
    if (shape.start(low + 2) > position) return low + 1;
    for (index_t high = columns.segments.last; high - low > 1;) {
      const index_t middle = low + (high - low) / 2;
      (shape.start(middle) <= position ? low : high) = middle;
    }
    return low;
  }

  TALLY_DETAIL_INLINE void operator()(index_t piece) const {
    index_t position = positions.first + piece * piece_length;
    const index_t end = lesser(position + piece_length, positions.last);
    for (index_t segment = columns.segments.first; position < end;) {
      segment = segment_at(position, segment);
      column_sink<sum_type> sink{rows, columns.first_column + segment - columns.segments.first};
      short_sum<sum_type> sum;
      for (const index_t stop = lesser(end, shape.start(segment + 1)); position < stop;
           ++position) {
        const index_t at = terms.order.data != nullptr ? terms.order[position] : position;
        sum.add(terms.values[at - terms.first], sink);
      }
      sum.enter_into(sink);
      sink.raise(long_sum<sum_type>::terms);
    }
  }
};

template <class Sum>
struct load_word {
  rows_view<Sum> rows;
  bin_table<Sum> bins;
  index_t first;

  TALLY_DETAIL_INLINE void operator()(index_t i) const {
    const index_t column = i / rows_view<Sum>::words;
    const auto word = static_cast<int>(i % rows_view<Sum>::words);
    rows.add(word, column, bins.word(first + column, word));
  }
};

// The sum goes to a bin's first copy.
template <class Sum>
struct store_word {
  rows_view<Sum> rows;
  bin_table<Sum> bins;
  index_t first;

  TALLY_DETAIL_INLINE void operator()(index_t i) const {
    const index_t column = i / rows_view<Sum>::words;
    const auto word = static_cast<int>(i % rows_view<Sum>::words);
    bins.at(0, first + column).word[word] = rows.flags[word] != 0 ? rows.row(word)[column] : 0;
    for (unsigned copy = 1; copy < bins.copies; ++copy)
      bins.at(copy, first + column).word[word] = 0;
  }
};

struct fill_word {
  std::int64_t* words;
  std::int64_t value;

  TALLY_DETAIL_INLINE void operator()(index_t i) const { words[i] = value; }
};

}  // namespace

template <class Sum>
row_table<Sum>::row_table(any on, const char* name, index_t columns)
    : on_(on), name_(name), columns_(columns), words_(on, rows_view<Sum>::words * (columns + 1)) {}

template <class Sum>
template <class T>
void row_table<Sum>::add_terms(const part_shape& shape, table_columns columns, range positions,
                               const term_array<T>& terms) {
  // A piece costs a search and some atomics, and a GPU needs many pieces.
  const index_t length = on_.is_gpu() ? 16 : 2048;
  run_steps(on_, (positions.size() + length - 1) / length, 1,
            add_piece<T>{{words_.data(), columns_}, shape, columns, positions, length, terms});
}

template <class Sum>
void row_table<Sum>::load_bins(const bin_table<Sum>& bins, range which) {
  run_steps(on_, which.size() * rows_view<Sum>::words, array_grain,
            load_word<Sum>{{words_.data(), columns_}, bins, which.first});
}

template <class Sum>
void row_table<Sum>::empty_row(int word) {
  const rows_view<Sum> rows{words_.data(), columns_};
  run_steps(on_, columns_, array_grain, fill_word{rows.row(word), 0});
  run_steps(on_, 1, 1, fill_word{rows.flags + word, 0});
}

template <class Sum>
void row_table<Sum>::drain(limb_rows& sums) {
  const rows_view<Sum> rows{words_.data(), columns_};
  std::int64_t flags[rows_view<Sum>::words];
  copy_bytes(on_, name_, flags, rows.flags, sizeof(flags));
  std::vector<std::int64_t> values(static_cast<std::size_t>(sums.count()));
  for (int word = 0; word < rows_view<Sum>::words; ++word) {
    if (flags[word] == 0) continue;
    copy_bytes(on_, name_, values.data(), rows.row(word), values.size() * sizeof(values[0]));
    std::int64_t* total = sums.row(word);
    for (const std::int64_t value : values) *total++ += value;
    empty_row(word);
  }
  sums.carry();
}

template <class Sum>
void row_table<Sum>::store_bins(const limb_rows& sums, const bin_table<Sum>& bins, index_t first) {
  const rows_view<Sum> rows{words_.data(), columns_};
  for (const int word : sums.used()) {
    copy_bytes(on_, name_, rows.row(word), sums.find(word),
               static_cast<std::size_t>(sums.count()) * sizeof(std::int64_t));
    run_steps(on_, 1, 1, fill_word{rows.flags + word, 1});
  }
  run_steps(on_, sums.count() * rows_view<Sum>::words, array_grain,
            store_word<Sum>{rows, bins, first});
  for (const int word : sums.used()) empty_row(word);
}

#define TALLY_INSTANTIATE_TABLE(T) template class row_table<T>;
TALLY_FOR_EACH_SUM(TALLY_INSTANTIATE_TABLE)

#define TALLY_INSTANTIATE(T)                                                            \
  template void row_table<sum_t<T>>::add_terms(const part_shape&, table_columns, range, \
                                               const term_array<T>&);
TALLY_FOR_EACH_ELEMENT(TALLY_INSTANTIATE)
TALLY_FOR_EACH_PRODUCT(TALLY_INSTANTIATE)

}  // namespace tally::detail

// Segments, scatters, plans and bins across the world.
#include "support/groups.hpp"
#include "support/oracle.hpp"
#include "support/samples.hpp"
#include "team/parts.hpp"

namespace tally::test {
namespace {

struct table_term {
  const double* terms;
  range segments;
  range indices;
  TALLY_FUNCTION double operator()(index_t segment, index_t i) const {
    return terms[(segment - segments.first) * indices.size() + (i - indices.first)];
  }
};

template <class T>
struct term_into_bin {
  bins_view<T> view;
  const T* terms;
  const int* targets;
  TALLY_FUNCTION void operator()(index_t i) const { view.add(targets[i], terms[i]); }
};

using testing::Each;
using testing::ElementsAre;

constexpr std::uint64_t seeds = 4;

TALLY_TEST_SUITE(many_sums_across);

// More sums than are merged at once.
groups<double> many_short_groups() {
  groups<double> all;
  for (std::size_t k = 0; k < 17'000; ++k) {
    all.emplace_back(k % 3, static_cast<double>(k) / 7);
  }
  return all;
}

// This PE's piece of each group.
template <class T>
ragged_terms<T> pieces_of(const groups<T>& all) {
  groups<T> pieces;
  for (const std::vector<T>& group : all) {
    const range part = part_of(group.size(), pieces.size());
    pieces.emplace_back(group.begin() + part.first, group.begin() + part.last);
  }
  return ragged_terms<T>(pieces);
}

template <class T>
void check_ragged(any on, const groups<T>& all) {
  const ragged_terms<T> own = pieces_of(all);
  buffer<T> out(on, std::vector<T>(all.size(), 7));
  segmented_sum(across(world(), on), buffer<T>(on, own.values),
                buffer<std::int64_t>(on, own.offsets), out);
  EXPECT_TRUE(are_sums_of(out.to_host(), all));
}

TALLY_TEST(many_sums_across, ragged_segments_match_mpfr) {
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(seed);
    check_ragged(on, random_groups<double>(seed));
    check_ragged(on, random_groups<float>(seed));
  }
  check_ragged(on, many_short_groups());
  check_ragged(on, groups<double>());
}

TALLY_TEST(many_sums_across, ragged_segments_take_products_from_a_function) {
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    const auto [a, b] = random_factors<double>(seed);
    const buffer<double> left(on, a);
    const buffer<double> right(on, b);
    const auto x = left.view();
    const auto y = right.view();
    const auto term = TALLY_LAMBDA((index_t i) { return product<double>(x[i], y[i]); });
    const range part = part_of(a.size(), seed);
    const buffer<int> offsets(on, {0, 0, static_cast<int>(part.size())});
    buffer<double> out(on, {7, 7});
    segmented_sum(across(world(), on), part, term, offsets, out);
    EXPECT_TRUE(same_bits(out.to_host()[0], 0.0));
    EXPECT_TRUE(same_bits(out.to_host()[1], true_dot(a, b))) << seed;
  }
}

// The PEs divide the length, then the segments, and then both.
void check_uniform(any on, index_t count, index_t length) {
  SCOPED_TRACE(length);
  groups<double> all;
  for (index_t k = 0; k < count; ++k) {
    all.push_back(random_group<double>(all.size(), static_cast<std::size_t>(length)));
  }
  const buffer<double> terms(on, ragged_terms<double>(all).values);
  const range segments{-3, count - 3};
  const range indices{100, 100 + length};
  const table_term term{terms.data(), segments, indices};

  // Pairs of PEs share some segments. With an odd PE over, that one has its segments whole.
  const index_t pair = world().rank() / 2;
  const index_t pairs = (world().size() + 1) / 2;
  const range of_pair{segments.first + count * pair / pairs,
                      segments.first + count * (pair + 1) / pairs};
  const index_t middle = indices.first + length / 2;
  range half{middle, indices.last};
  if (world().rank() % 2 == 0) half = range{indices.first, is_last() ? indices.last : middle};

  const std::vector<std::pair<range, range>> divisions{
      {segments, world().share(indices)}, {world().share(segments), indices}, {of_pair, half}};
  for (const auto& [own_segments, own_indices] : divisions) {
    buffer<double> out(on, std::vector<double>(all.size(), 7));
    segmented_sum(across(world(), on), own_segments, own_indices, term, out);
    EXPECT_TRUE(are_sums_of(out.to_host(), all));
  }
}

TALLY_TEST(many_sums_across, uniform_segments_match_mpfr) {
  check_uniform(on, 300, 5);
  check_uniform(on, 3, 0);
  check_uniform(on, 0, 3);
  check_uniform(on, 2, 20'000);
}

// On either side of the length at which a segment gets a call of its own, and over several blocks.
TALLY_TEST(many_sums_across, long_uniform_segments_have_their_own_streams) {
  const auto draw = TALLY_LAMBDA((index_t, index_t, rng& r) { return r.bits(); });
  for (const index_t length : {index_t{7'000}, index_t{1} << 20}) {
    const index_t count = length < 10'000 ? 90 : 2;
    std::vector<std::uint64_t> own;
    const range mine = world().share(count);
    for (index_t segment = mine.first; segment < mine.last; ++segment) {
      own.push_back(0);
      for (index_t i = 0; i < length; ++i) own.back() += rng(5, i, segment).bits();
    }
    buffer<std::uint64_t> out(on, count);
    segmented_sum(across(world(), on), mine, length, with_rng(5, draw), out);
    const std::vector<std::uint64_t> sums = out.to_host();
    EXPECT_EQ(std::vector<std::uint64_t>(sums.begin() + mine.first, sums.begin() + mine.last), own);
    EXPECT_THAT(world().gather(sums.front() + sums.back()), Each(sums.front() + sums.back()));
  }
}

template <class T>
struct own_scatter {
  buffer<T> values;
  buffer<int> targets;

  own_scatter(any on, const groups<T>& all, std::uint64_t seed) {
    const scattered_terms<T> terms(all, seed);
    const range part = part_of(terms.values.size(), seed);
    values = part_on(on, terms.values, part);
    targets = part_on(on, terms.targets, part);
  }
};

template <class T>
void check_scatters(any on, const groups<T>& all, std::uint64_t seed) {
  const auto everyone = across(world(), on);
  const own_scatter<T> own(on, all, seed);
  const std::vector<T> old = old_values(all, seed);
  const scatter_plan of_team(everyone, own.targets, all.size());
  const scatter_plan of_pe(on, own.targets, all.size());
  std::vector<buffer<T>> outs(3);
  for (buffer<T>& out : outs) out = buffer<T>(on, old);
  scatter_add(everyone, own.values, own.targets, outs[0]);
  of_team.add(own.values, outs[1]);
  of_pe.add(everyone, own.values, outs[2]);
  for (const buffer<T>& out : outs) EXPECT_TRUE(are_sums_of(out.to_host(), all, old));
}

TALLY_TEST(many_sums_across, scatters_match_mpfr_and_count_the_old_value_once) {
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(seed);
    check_scatters(on, random_groups<double>(seed), seed);
    check_scatters(on, random_groups<float>(seed), seed);
  }
  check_scatters(on, many_short_groups(), 0);
}

TALLY_TEST(many_sums_across, plans_add_a_function_s_terms_to_several_arrays) {
  // A chain of elements, each between two nodes.
  const range elements = world().share(3);
  std::vector<int> nodes;
  for (index_t e = elements.first; e < elements.last; ++e) {
    nodes.insert(nodes.end(), {static_cast<int>(e), static_cast<int>(e) + 1});
  }
  const auto everyone = across(world(), on);
  const scatter_plan plan(everyone, buffer<int>(on, nodes), 5);
  const auto give = TALLY_LAMBDA((index_t k) {
    contributions<std::int64_t, 2, 2> given;
    given(0, 0) = elements.first + k + 1;
    given(1, 0) = -10 * given(0, 0);
    given(0, 1) = 1;
    given(1, 1) = 1;
    return given;
  });
  buffer<std::int64_t> forces(on, {0, 0, 0, 0, 7});
  buffer<std::int64_t> degrees(on, 5);
  plan.add(give, forces, degrees);
  EXPECT_THAT(forces.to_host(), ElementsAre(1, -8, -17, -30, 7));
  EXPECT_THAT(degrees.to_host(), ElementsAre(1, 2, 2, 1, 0));

  // A total that does not fit spoils neither its own array nor the next.
  buffer<std::int64_t> full(on, {INT64_MAX, 0, 0, 0, 7});
  EXPECT_THAT([&] { plan.add(everyone, give, full, degrees); },
              fails_with(failure::overflow, "64 bits"));
  EXPECT_THAT(full.to_host(), ElementsAre(INT64_MAX, -8, -17, -30, 7));
  EXPECT_THAT(degrees.to_host(), ElementsAre(2, 4, 4, 2, 0));
}

template <class T>
std::vector<T> rounded(any on, const bins<T>& sums) {
  buffer<T> out(on, sums.size());
  sums.round_to(out);
  return out.to_host();
}

template <class T>
void check_bins(any on, const groups<T>& all, std::uint64_t seed) {
  const own_scatter<T> own(on, all, seed);
  bins<T> sums(on, all.size());
  const term_into_bin<T> add{sums.view(), own.values.data(), own.targets.data()};
  const index_t count = own.values.size();
  for_each(on, count / 2, add);
  sums.merge(world());
  for_each(on, range{count / 2, count}, add);
  sums.merge(world());
  sums.merge(world());
  EXPECT_TRUE(are_sums_of(rounded(on, sums), all));
  sums.clear();
  for_each(on, count, add);
  sums.merge(world());
  EXPECT_TRUE(are_sums_of(rounded(on, sums), all));
}

TALLY_TEST(many_sums_across, merged_bins_match_mpfr_and_count_each_term_once) {
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(seed);
    check_bins(on, random_groups<double>(seed), seed);
    check_bins(on, random_groups<float>(seed), seed);
  }
  check_bins(on, many_short_groups(), 0);
  check_bins(on, groups<double>(), 0);
}

TALLY_TEST(many_sums_across, integers_throw_only_if_a_final_total_does_not_fit) {
  // The first total overflows on each PE, and the second only in the whole.
  groups<std::int64_t> all{std::vector<std::int64_t>(24, INT64_MAX), {INT64_MAX, 1}};
  all[0].resize(48, INT64_MIN);
  std::vector<std::int64_t> terms;
  std::vector<int> targets;
  std::vector<int> offsets{0};
  for (std::size_t k = 0; k < all.size(); ++k) {
    const range part = world().share(all[k].size());
    terms.insert(terms.end(), all[k].begin() + part.first, all[k].begin() + part.last);
    targets.resize(terms.size(), static_cast<int>(k));
    offsets.push_back(static_cast<int>(terms.size()));
  }
  const auto everyone = across(world(), on);
  const auto overflows = fails_with(failure::overflow, "64 bits");
  const buffer<std::int64_t> x(on, terms);
  const buffer<int> where(on, targets);
  const buffer<int> starts(on, offsets);
  buffer<std::int64_t> out(on, {7, 7});
  EXPECT_THAT([&] { segmented_sum(everyone, x, starts, out); }, overflows);
  EXPECT_THAT(out.to_host(), ElementsAre(-24, 7));
  EXPECT_THAT([&] { scatter_add(everyone, x, where, out); }, overflows);
  EXPECT_THAT(out.to_host(), ElementsAre(-48, 7));

  bins<std::int64_t> sums(on, 2);
  for_each(on, x.size(), term_into_bin<std::int64_t>{sums.view(), x.data(), where.data()});
  sums.merge(world());
  EXPECT_EQ(sums.to_host()[0].value(), -24);
  EXPECT_EQ((sums.to_host()[1] += -1).value(), INT64_MAX);
}

TALLY_TEST(many_sums_across, a_failure_on_one_pe_throws_on_all_and_leaves_out_alone) {
  const auto everyone = across(world(), on);
  const auto names = [](const char* text) {
    return fails_from_last(failure::invalid_argument, text);
  };
  const buffer<double> x(on, {1, 2});
  const buffer<int> targets(on, {0, 1});
  const buffer<int> stray(on, {0, is_last() ? 9 : 1});
  const buffer<int> falling(on, {0, 2, is_last() ? 1 : 2});
  const span<const double> too_few(x.data(), is_last() ? 1 : 2);
  const scatter_plan plan = is_last() ? scatter_plan() : scatter_plan(on, targets, 2);
  const table_term term{x.data(), range{0, 2}, range{0, 1}};
  buffer<double> out(on, {7, 7});

  EXPECT_THAT([&] { segmented_sum(everyone, x, falling, out); }, names("must not fall"));
  EXPECT_THAT([&] { segmented_sum(everyone, 2, is_last() ? -5 : 1, term, out); }, names("-5"));
  EXPECT_THAT([&] { scatter_add(everyone, x, stray, out); }, names("is 9"));
  EXPECT_THAT([&] { scatter_add(everyone, too_few, targets, out); }, names("one for each value"));
  EXPECT_THAT([&] { return scatter_plan(everyone, stray, 2); }, names("is 9"));
  EXPECT_THAT([&] { plan.add(everyone, x, out); }, names("is empty"));
  EXPECT_THAT([&] { segmented_sum(everyone, 1, 1, term, out); },
              fails_with(failure::invalid_argument, "one for each of the team's segments"));
  EXPECT_THAT(out.to_host(), Each(7));
}

TALLY_TEST(many_sums_across, sizes_that_differ_throw_on_all) {
  if (world().size() == 1) GTEST_SKIP() << "it takes two PEs";
  const std::string last = " and 3 on PE " + std::to_string(world().size() - 1);
  const int size = is_last() ? 3 : 2;
  bins<double> sums(on, size);
  EXPECT_THAT([&] { sums.merge(world()); },
              fails_with(failure::invalid_argument, "2 bins on PE 0" + last));
  buffer<double> out(on, size);
  EXPECT_THAT([&] { scatter_add(across(world(), on), buffer<double>(), buffer<int>(), out); },
              fails_with(failure::invalid_argument, "2 elements of out on PE 0" + last));
}

class gpu_many_sums_across : public needs_gpu {};

TALLY_GPU_TEST(gpu_many_sums_across, pes_may_differ_in_their_executors) {
  const any on = world().rank() % 2 == 0 ? any(gpu{}) : any(cpu{});
  check_ragged(on, random_groups<double>(1));
  check_uniform(on, 2, 20'000);
  check_scatters(on, random_groups<double>(2), 2);
  check_bins(on, random_groups<double>(3), 3);
}

TALLY_GPU_TEST(gpu_many_sums_across, merge_throws_on_all_for_one_pe_s_bin_out_of_range) {
  const any on = gpu{};
  const buffer<double> x(on, {1.0});
  const buffer<int> targets(on, {is_last() ? 3 : 0});
  bins<double> sums(on, 3);
  for_each(on, 1, term_into_bin<double>{sums.view(), x.data(), targets.data()});
  EXPECT_THAT([&] { sums.merge(world()); },
              fails_from_last(failure::invalid_argument, "bin 3 of 3"));
}

}  // namespace
}  // namespace tally::test

#include <gtest/gtest.h>

#include <tally/detail/core/slices.hpp>

namespace tally::detail {
namespace {

TEST(slices, cover_a_range_in_order_whatever_its_sign) {
  constexpr index_t far = index_t{5} << 30;
  for (const range all : {range{0, far}, range{-far, 7}, range{INT64_MAX - far, INT64_MAX},
                          range{INT64_MIN, INT64_MIN + far}, range{far - 1, 2 * far}}) {
    index_t next = all.first;
    for (slicer slices(all); !slices.done();) {
      const slice s = slices.next();
      EXPECT_LE(s.size, 1U << 30);
      EXPECT_EQ(s.index(0), next);
      EXPECT_EQ(s.index(s.size - 1), next + s.size - 1);
      next += s.size;
    }
    EXPECT_EQ(next, all.last);
  }
}

TEST(slices, stay_short_at_any_cost_of_a_term) {
  for (const double seconds_per_term : {1e-12, 1e-9, 1e-7}) {
    slicer slices({0, index_t{1} << 50}, 1 << 20);
    double seconds = 0;
    for (int launch = 0; launch < 20; ++launch) {
      seconds = 1e-5 + (slices.next().size * seconds_per_term);
      EXPECT_LT(seconds, 0.2);
      slices.took(seconds);
    }
    EXPECT_GT(seconds, 1e-4) << "launches this short waste the GPU";
  }
}

}  // namespace
}  // namespace tally::detail

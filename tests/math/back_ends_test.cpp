// Vector and GPU code against scalar code.
#include "support/back_ends.hpp"

#include <tally/math.hpp>

#include "math/cases.hpp"
#include "math/functions.hpp"
#include "support/oracle.hpp"

namespace tally::test {
namespace {

template <class F>
struct apply_to_arrays {
  const double* x;
  const double* y;
  double* results;

  TALLY_FUNCTION void operator()(index_t i) const { results[i] = F{}(x[i], y[i]); }
};

// It reaches NaN, infinity and subnormal floats.
TALLY_FUNCTION float mixed_types(index_t i) {
  const auto x = static_cast<float>(i - 500);
  const auto parity = static_cast<float>(math::abs(i - 500) % 2);
  return math::fma(math::log(x + 450), math::exp(-math::abs(x) / 4), parity);
}

TALLY_TEST_SUITE(math_back_ends);

TALLY_TEST(math_back_ends, give_the_bits_of_scalar_code) {
  for_each_function([&]<class F>(const char* name, F /*f*/) {
    const arguments a = arguments_for(name);
    const buffer<double> x(on, a.x);
    const buffer<double> y(on, a.y);
    buffer<double> results(on, x.size());
    for_each(on, x.size(), apply_to_arrays<F>{x.data(), y.data(), results.data()});
    EXPECT_TRUE(has_scalar_bits(results.to_host(), name, a));
  });
}

TALLY_TEST(math_back_ends, agree_on_floats_and_integers) {
  constexpr index_t n = 1000;
  buffer<float> results(on, n);
  float* const out = results.data();
  for_each(on, n, TALLY_LAMBDA((index_t i) { out[i] = mixed_types(i); }));
  const std::vector<float> actual = results.to_host();
  for (index_t i = 0; i < n; ++i)
    ASSERT_TRUE(same_bits(actual[static_cast<std::size_t>(i)], mixed_types(i))) << i;
}

}  // namespace
}  // namespace tally::test

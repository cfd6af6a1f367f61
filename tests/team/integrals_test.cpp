// tally::integrate across the world, against the same call on one PE.
#include "support/back_ends.hpp"
#include "support/oracle.hpp"

namespace tally::test {
namespace {

const box<1> line{{0}, {2}};

double rough(const point<1>& x) { return math::sqrt(x[0]) * math::cos(9 * x[0]); }

TEST(integrals_across, have_the_bits_of_one_pe) {
  for (const method m :
       {method::adaptive, method::midpoint, method::mc, method::sobol, method::vegas}) {
    const integration_options options{.method = m, .samples = 5001};
    const auto alone = integrate(cpu{1}, rough, line, options);
    const auto together = integrate(across(world(), cpu{1}), rough, line, options);
    EXPECT_TRUE(same_bits(together.value, alone.value)) << name_of(m);
    EXPECT_TRUE(same_bits(together.error, alone.error)) << name_of(m);
  }
}

TEST(integrals_across, throw_on_every_pe_what_one_pe_s_integrand_threw) {
  const team pes = world();
  const auto failing = [&](const point<1>& x) {
    if (pes.rank() == pes.size() - 1) throw std::runtime_error("no table");
    return x[0];
  };
  EXPECT_THAT([&] { return integrate(across(pes, cpu{1}), failing, line, {.method = method::mc}); },
              testing::ThrowsMessage<std::exception>(testing::HasSubstr("no table")));
  EXPECT_NEAR(
      integrate(across(pes, cpu{1}), [](const point<1>& x) { return x[0]; }, line).value, 2, 1e-14);
}

}  // namespace
}  // namespace tally::test

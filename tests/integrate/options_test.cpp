// Limits, callbacks, and what tally::integrate refuses.
#include "integrate/on_a_line.hpp"
#include "support/back_ends.hpp"

namespace tally::test {
namespace {

constexpr method all_methods[] = {method::adaptive, method::midpoint, method::mc, method::sobol,
                                  method::vegas};

double identity(double x) { return x; }

auto refused(const std::string& text) { return fails_with(failure::invalid_argument, text); }

auto with(const integration_options& options) {
  return [=] { return on_a_line(identity, 0, 1, options); };
}

TEST(limits, that_are_equal_give_zero_without_a_call) {
  for (const method m : all_methods) {
    const auto found = on_a_line([](double) { return NAN; }, infinity, infinity, {.method = m});
    EXPECT_EQ(found.value, 0);
    EXPECT_TRUE(found.converged);
  }
}

TEST(limits, that_are_reversed_change_only_the_sign) {
  for (const method m : all_methods) {
    const integration_options options{.method = m, .samples = 2000};
    EXPECT_EQ(on_a_line(identity, 3, 1, options).value, -on_a_line(identity, 1, 3, options).value);
  }
}

TEST(limits, are_never_sampled) {
  // Few doubles lie between these.
  constexpr double lower = 1e15;
  constexpr double upper = lower + 1;
  const auto inside = [](double x) { return x > lower && x < upper ? 1 : NAN; };
  for (const method m : all_methods) {
    EXPECT_NEAR(on_a_line(inside, lower, upper, {.method = m, .samples = 5000}).value, 1, 0.01)
        << name_of(m);
  }
}

TEST(limits, that_cannot_work_are_refused) {
  EXPECT_THAT([] { return on_a_line(identity, 0, NAN); }, refused("axis 1 is NaN"));
  EXPECT_THAT([] { return on_a_line(identity, -1e308, 1e308); }, refused("volume"));
}

TEST(integrands, are_called_once_for_each_sample) {
  for (const method m : {method::adaptive, method::mc, method::sobol, method::vegas}) {
    index_t calls = 0;
    const auto found =
        on_a_line([&](double x) { return ++calls, x; }, 0, 1, {.method = m, .samples = 7777});
    EXPECT_EQ(calls, found.samples) << name_of(m);
    EXPECT_LE(calls, 7777) << name_of(m);
  }
}

TEST(integrands, may_themselves_integrate) {
  const auto inner = [](double x) {
    return on_a_line([=](double y) { return x * y; }, 0, x).value;
  };
  EXPECT_NEAR(on_a_line(inner, 0, 2).value, 2, 1e-13);
}

TEST(integrands, that_are_infinite_or_too_large_say_so) {
  for (const method m : all_methods) {
    const integration_options options{.method = m, .samples = 5000};
    EXPECT_THAT(
        [&] { return on_a_line([](double x) { return std::exp(1000 * x); }, 0.8, 1, options); },
        fails_with(failure::not_finite, "is infinite at (0."));
    EXPECT_THAT([&] { return on_a_line([](double) { return 1e300; }, 0, 1e10, options); },
                fails_with(failure::not_finite, "too large"));
  }
}

TEST(callbacks, see_the_history_and_the_progress) {
  std::vector<double> seen;
  double share = 0;
  const auto found =
      on_a_line(identity, 0, 1,
                {.method = method::mc,
                 .samples = 8192,
                 .on_iteration = [&](const iteration& now) { seen.push_back(now.value); },
                 .on_progress = [&](double done, const iteration&) { share = done; }});
  ASSERT_EQ(seen.size(), found.history.size());
  EXPECT_EQ(seen.back(), found.value);
  EXPECT_EQ(share, 1);
}

TEST(a_time_limit, leaves_an_estimate_of_a_run_of_any_length) {
  for (const method m : {method::midpoint, method::mc, method::sobol, method::vegas}) {
    const auto stop = [](const iteration& now) {
      if (now.error < 0.01) throw std::range_error("near enough");
      if (now.samples > 10'000'000) throw std::logic_error("no early estimate");
    };
    EXPECT_THROW(on_a_line(identity, 0, 1, {.method = m, .samples = 1e15, .on_iteration = stop}),
                 std::range_error);
    const auto found =
        on_a_line(identity, 0, 1, {.method = m, .samples = 1e15, .time_limit = 0.01});
    EXPECT_TRUE(found.stopped);
    EXPECT_FALSE(found.converged);
    EXPECT_THAT(found.warnings, testing::Contains(testing::HasSubstr("time limit")));
  }
}

TEST(options, that_cannot_work_are_refused) {
  EXPECT_THAT(with({.rtol = -1}), refused("rtol is -1"));
  EXPECT_THAT(with({.atol = NAN}), refused("atol is nan"));
  EXPECT_THAT(with({.iterations = 0}), refused("iterations is 0"));
  EXPECT_THAT(with({.trials = 1001}), refused("trials is 1001"));
  EXPECT_THAT(with({.samples = 2e18}), refused("too many"));
  EXPECT_THAT([] { return integration_options{.samples = 1.5}; }, refused("not a whole number"));
  EXPECT_THAT(with({.method = method::sobol, .samples = 31}), refused("at least 32"));
  EXPECT_THAT(with({.method = method::vegas, .samples = 59}), refused("at least 60"));
  EXPECT_THAT(with({.samples = 20}), refused("at least 21"));
  EXPECT_THAT(with({.peaks = {{2}}}), refused("peak 1 lies outside"));
  EXPECT_THAT(with({.peaks = {{0.5, 0.5}}}), refused("peak 1 has 2 coordinates"));
  EXPECT_THAT(with({.peaks = {{0.5}, {0.5}}}), refused("given twice"));
  EXPECT_THAT(with({.method = method::mc, .peaks = {{0.5}}}), refused("cannot use peaks"));
}

TEST(options, of_a_gpu_need_nvcc) {
  EXPECT_THAT(
      [] {
        return integrate(any(gpu{}), [](const point<1>& x) { return x[0]; }, box<1>{{0}, {1}});
      },
      fails_with(failure::no_gpu, "nvcc"));
}

}  // namespace
}  // namespace tally::test

#include "math/cases.hpp"

#include <mpfr.h>

#include <bit>
#include <cmath>
#include <limits>
#include <map>
#include <numbers>
#include <tally/random.hpp>

#include "math/functions.hpp"
#include "math/long_number.hpp"

namespace tally::test {
namespace {

using limits = std::numeric_limits<double>;

constexpr int draws = 2000;  // of each kind

double between(rng& r, double low, double high) { return std::fma(r.uniform(), high - low, low); }

double any_bits(rng& r) { return std::bit_cast<double>(r.bits<std::uint64_t>()); }

// Of either sign, from 2^-64 to 2^32.
double any_scale(rng& r) {
  const double significand = between(r, -2, 2);
  return std::ldexp(significand, static_cast<int>(r.bits() % 96) - 64);
}

void add_neighbours(arguments& a, double x) {
  for (const double sign : {1.0, -1.0}) {
    for (std::uint64_t step = 0; step <= 6; ++step) {
      a.add(sign * std::bit_cast<double>(std::bit_cast<std::uint64_t>(x) + step - 3));
    }
  }
}

// For each last place 2^e, the doubles q 2^e that come nearest to a multiple of pi/2. Those q are
// the denominators in the continued fraction of 2^e 2/pi.
std::vector<double> near_quarter_turns() {
  long_number two_over_pi(1400);
  mpfr_const_pi(two_over_pi.get(), MPFR_RNDN);
  mpfr_ui_div(two_over_pi.get(), 2, two_over_pi.get(), MPFR_RNDN);
  long_number scaled(1400);
  long_number rest(256);
  std::vector<double> angles;
  for (int e = -52; e <= 971; ++e) {
    mpfr_mul_2si(scaled.get(), two_over_pi.get(), e, MPFR_RNDN);
    mpfr_frac(rest.get(), scaled.get(), MPFR_RNDN);
    double before = 0;
    double q = 1;
    for (;;) {
      mpfr_ui_div(rest.get(), 1, rest.get(), MPFR_RNDN);
      const double next = std::fma(std::floor(mpfr_get_d(rest.get(), MPFR_RNDZ)), q, before);
      if (next >= 0x1p53) break;
      before = q;
      q = next;
      mpfr_frac(rest.get(), rest.get(), MPFR_RNDN);
    }
    angles.insert(angles.end(), {std::ldexp(before, e), std::ldexp(q, e)});
  }
  return angles;
}

void add_for_one_argument(arguments& a, rng& r, const std::string& function) {
  // Where the function is neither constant nor NaN, or where its reduction changes.
  static const std::map<std::string, double> reach = {
      {"exp", 750}, {"expm1", 750}, {"sin", 3e6},  {"cos", 3e6}, {"tan", 3e6}, {"asin", 1},
      {"acos", 1},  {"sinh", 712},  {"cosh", 712}, {"tanh", 21}, {"erfc", 28}};
  const double end = reach.contains(function) ? reach.at(function) : 7;
  for (int i = 0; i < draws; ++i) {
    a.add(any_bits(r));
    a.add(any_scale(r));
    a.add(between(r, -end, end));
    a.add(between(r, -2, 2));
  }
  for (int e = -1074; e <= 1023; ++e) a.add(std::ldexp(between(r, 1, 2), e));
  for (int e = 1; e <= 53; ++e) add_neighbours(a, 1 - std::ldexp(1, -e));

  // Where the code changes its method, and where results overflow, go subnormal or vanish.
  constexpr double root_two = std::numbers::sqrt2;
  for (const double edge : {0x1p-1022,
                            0x1p-54,
                            0x1p-53,
                            std::numbers::ln2 / 2,
                            0.5,
                            root_two / 2,
                            root_two,
                            2.0,
                            6.0,
                            18.37,
                            20.0,
                            26.543258454250978,
                            27.226017111108362,
                            27.3,
                            37.43,
                            40.0,
                            708.0,
                            708.3964185322641,
                            709.782712893384,
                            710.0,
                            710.4758600739439,
                            711.0,
                            744.4400719213812,
                            745.1332191019411,
                            746.0,
                            0x1p20,
                            0x1p53}) {
    add_neighbours(a, edge);
  }
  if (function == "sin" || function == "cos" || function == "tan") {
    static const std::vector<double> angles = near_quarter_turns();
    for (const double x : angles) a.add(x);
    for (int eighths = 1; eighths < 64; ++eighths)
      add_neighbours(a, eighths * std::numbers::pi / 4);
  }
}

void add_for_pow(arguments& a, rng& r) {
  for (int i = 0; i < draws; ++i) {
    // Exponents that take each base through the whole range of results.
    for (const double x : {std::abs(any_bits(r)), between(r, 0.5, 2), 1 + any_scale(r)}) {
      a.add(x, between(r, -750, 715) / math::log(x));
    }
    const double x = between(r, -10, 10);
    a.add(x, std::round(between(r, -400, 400)));
    a.add(x, between(r, -10, 10));
    a.add(i % 2 == 0 ? x : any_bits(r), std::ldexp(1, i - 1074));
  }
  for (int e = -1076; e <= 1025; ++e) a.add(-2, e);
}

void add_for_atan2(arguments& a, rng& r) {
  for (int i = 0; i < draws; ++i) {
    const double wide = any_bits(r);
    a.add(wide, any_bits(r));
    for (const double x : {wide, between(r, -2, 2), between(r, -1, 1) * limits::max(),
                           between(r, -64, 64) * limits::denorm_min()}) {
      a.add(x, x * between(r, -3, 3));
    }
  }
}

}  // namespace

arguments special_arguments() {
  std::vector<double> values;
  for (const double x :
       {0.0, limits::denorm_min(), limits::min(), 0.5, 1.0, 1.5, 2.0, 3.0, 0x1p51 + 0.5, 0x1p52 - 1,
        0x1p52 + 1, 0x1p53 - 1, 0x1p53 + 2, 1e300, limits::max(), limits::infinity(),
        limits::quiet_NaN(), std::bit_cast<double>(0x7FF8'0000'1234'5677U),
        std::bit_cast<double>(0x7FF0'0000'0000'0001U)}) {
    values.insert(values.end(), {x, -x});
  }
  arguments a;
  for (const double x : values) {
    for (const double y : values) a.add(x, y);
  }
  return a;
}

arguments arguments_for(const std::string& function) {
  arguments a = special_arguments();
  rng r(1, 0);
  if (function == "pow") {
    add_for_pow(a, r);
  } else if (function == "atan2") {
    add_for_atan2(a, r);
  } else {
    add_for_one_argument(a, r, function);
  }
  return a;
}

std::vector<double> scalar_results(const std::string& function, const arguments& a) {
  std::vector<double> results;
  for_each_function([&](const char* name, auto f) {
    if (function != name) return;
    for (std::size_t i = 0; i < a.x.size(); ++i) results.push_back(f(a.x[i], a.y[i]));
  });
  return results;
}

testing::AssertionResult has_scalar_bits(const std::vector<double>& results,
                                         const std::string& function, const arguments& a) {
  const std::vector<double> expected = scalar_results(function, a);
  for (std::size_t i = 0; i < a.x.size(); ++i) {
    const auto bits = std::bit_cast<std::uint64_t>(results.at(i));
    const auto expected_bits = std::bit_cast<std::uint64_t>(expected.at(i));
    if (bits == expected_bits) continue;
    return testing::AssertionFailure()
           << (testing::Message() << function << " of " << a.x[i] << ", " << a.y[i] << " has bits "
                                  << std::hex << bits << ", and in scalar code " << expected_bits);
  }
  return testing::AssertionSuccess();
}

}  // namespace tally::test

// Prices an Asian call, which pays on the average of twelve monthly prices, under Black and
// Scholes.
#include <cstdio>
#include <numbers>
#include <tally/tally.hpp>

namespace math = tally::math;

constexpr int dates = 12;  // over one year
constexpr double spot = 100;
constexpr double strike = 100;
constexpr double rate = 0.05;
constexpr double volatility = 0.2;

int main() {
  const double drift = (rate - volatility * volatility / 2) / dates;
  const double shock = volatility / math::sqrt(dates);
  const double discount = math::exp(-rate);

  // Each two coordinates give two months' normal shocks, by Box and Muller's transform.
  const auto payoffs = TALLY_LAMBDA((const tally::point<dates>& u) {
    double log_price = 0;
    double prices = 0;
    double log_prices = 0;
    for (int month = 0; month < dates; month += 2) {
      const double radius = math::sqrt(-2 * math::log(u[month]));
      const double angle = 2 * std::numbers::pi * u[month + 1];
      const double normals[] = {radius * math::cos(angle), radius * math::sin(angle)};
      for (const double normal : normals) {
        log_price += drift + shock * normal;
        prices += math::exp(log_price);
        log_prices += log_price;
      }
    }
    const double arithmetic = spot * prices / dates - strike;
    const double geometric = spot * math::exp(log_prices / dates) - strike;
    return tally::values(arithmetic > 0 ? discount * arithmetic : 0,
                         geometric > 0 ? discount * geometric : 0);
  });

  tally::box<dates> cube{};
  for (int month = 0; month < dates; ++month) cube.upper[month] = 1;
  const auto price = tally::integrate(tally::best_device(), payoffs, cube,
                                      {.method = tally::method::sobol, .rtol = 5e-4});

  // The geometric average has a closed form, to check against: 5.9402.
  std::printf("arithmetic %.4f +/- %.4f\n", price.value[0], price.error[0]);
  std::printf("geometric  %.4f +/- %.4f\n", price.value[1], price.error[1]);
  return price.converged ? 0 : 1;
}

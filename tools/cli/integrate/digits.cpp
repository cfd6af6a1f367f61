#include "integrate/digits.hpp"

#include <fmt/core.h>

#include <cmath>

namespace tally::cli {
namespace {

constexpr int most_digits = 17;
// Smaller numbers get an exponent, as with printf's %g.
constexpr int least_plain_exponent = -4;

// Printing is exact where log10 is not.
int exponent_of(const std::string& scientific) {
  return std::stoi(scientific.substr(scientific.find('e') + 1));
}

int place_of_second_digit(double error) { return exponent_of(fmt::format("{:.1e}", error)) - 1; }

bool has_digits(double error) { return error > 0 && std::isfinite(error); }

}  // namespace

std::string rounded_at(double value, int place) {
  if (!std::isfinite(value)) return fmt::format("{}", value);
  const std::string full = fmt::format("{:.{}e}", std::abs(value), most_digits - 1);
  const int exponent = exponent_of(full);
  const bool rounds_to_zero =
      value == 0 || exponent < place - 1 || (exponent == place - 1 && full[0] < '5');
  if (rounds_to_zero) {
    const bool is_plain = place < 0 && place >= least_plain_exponent - 1;
    return is_plain ? fmt::format("{:.{}f}", 0.0, -place) : "0";
  }
  const int decimals = exponent - place;
  if (decimals >= most_digits) return fmt::format("{:#.{}g}", value, most_digits);
  const bool is_plain = exponent >= least_plain_exponent || place >= least_plain_exponent - 1;
  if (place <= 0 && is_plain) return fmt::format("{:.{}f}", value, -place);
  if (decimals < 0) return fmt::format("{}1e{:+03}", value < 0 ? "-" : "", place);
  std::string text = fmt::format("{:.{}e}", value, decimals);
  // Rounding 9.96 up to 10.0 must not lose the last place.
  if (exponent_of(text) > exponent) text.insert(text.find('e'), decimals == 0 ? ".0" : "0");
  return text;
}

std::string rounded_for(double value, double error) {
  if (has_digits(error)) return rounded_at(value, place_of_second_digit(error));
  return error == 0 ? fmt::format("{}", value) : fmt::format("{:.3g}", value);
}

std::string with_error(double value, double error) {
  return fmt::format("{} +/- {}", rounded_for(value, error),
                     has_digits(error) ? rounded_for(error, error) : fmt::format("{}", error));
}

}  // namespace tally::cli

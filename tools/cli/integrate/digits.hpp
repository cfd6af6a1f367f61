// Numbers, printed to the digits that their errors support.
#pragma once

#include <string>

namespace tally::cli {

// `value` rounded to a multiple of 10^place, but to no more digits than tell doubles apart:
// "3.1416" or "1.2340e+60".
std::string rounded_at(double value, int place);

// `value` rounded to the place of the second digit of `error`. With no error it has all its digits,
// and with an infinite one, three.
std::string rounded_for(double value, double error);

// "3.14159 +/- 0.00012"
std::string with_error(double value, double error);

}  // namespace tally::cli

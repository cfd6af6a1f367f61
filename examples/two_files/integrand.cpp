#include "integrand.hpp"

TALLY_FUNCTION double integrand(double x) { return 4 / (1 + x * x); }

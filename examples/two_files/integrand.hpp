#pragma once

#include <tally/core.hpp>

TALLY_FUNCTION double integrand(double x);

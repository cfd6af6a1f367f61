#include "integrand.h"

double integrand(double x) { return 4 / (1 + x * x); }

#pragma once

// Its integral from 0 to 1 is pi.
double integrand(double x);

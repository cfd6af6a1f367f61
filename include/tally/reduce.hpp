// Every reduction: to one value, by segments, onto targets, into bins, inside your own kernel, and
// across processes.
#pragma once

#include <tally/reduce/across.hpp>
#include <tally/reduce/bins.hpp>
#include <tally/reduce/in_kernel.hpp>
#include <tally/reduce/scalar.hpp>
#include <tally/reduce/scatter.hpp>
#include <tally/reduce/segments.hpp>

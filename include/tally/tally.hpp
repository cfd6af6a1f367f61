// All of tally. Each part also stands alone.
#pragma once

#include <tally/core.hpp>
#include <tally/exact.hpp>
#include <tally/random.hpp>
#include <tally/reduce.hpp>

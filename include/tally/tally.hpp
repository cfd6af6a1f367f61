// All of tally, but for <tally/mpi.hpp>. Each part also stands alone.
#pragma once

#include <tally/core.hpp>
#include <tally/exact.hpp>
#include <tally/integrate.hpp>
#include <tally/math.hpp>
#include <tally/random.hpp>
#include <tally/reduce.hpp>
#include <tally/team.hpp>

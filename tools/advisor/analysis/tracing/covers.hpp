// Lists of the memory that has surely been written, which is what makes a variable private.
#pragma once

#include "analysis/trace.hpp"

namespace tally::advisor {

// Lists only grow, so nothing looks further down one than this.
inline constexpr int cover_horizon = 64;

// Adds to the front of a list. It also joins neighbours written since access `earliest`, so that
// `t[0]` and `t[1]` give the range from 0 to 1.
id add_cover(trace& t, cover added, id earliest);

// Without a proof about subscripts: whether `whole` is `part`, or holds it.
bool plainly_contains(const trace& t, id whole, id part);

// What both lists added to `base`, added to it.
id intersect_covers(trace& t, id a, id b, id base);

// What a loop's iterations cover together, added to `base`, if each adds to it what `list` does.
id widen_covers(trace& t, id list, id base, id loop);

}  // namespace tally::advisor

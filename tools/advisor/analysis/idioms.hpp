// Gives the many spellings of a reduction one form.
#pragma once

#include "analysis/sharing.hpp"

namespace tally::advisor {

// Afterwards, a minimum or a maximum is a binary node, whether it was a `?:`, an `if` or a call of
// the user's own function. An assignment that only accumulates, as `s = x + s` does, has that
// operator as its `op`, and its load of `s` is marked `is_accumulator`.
void recognize_idioms(program& code, const sharing& shared);

// The reduction that `s = s op x` belongs to, such as `add` for `subtract`, or none.
operation reduction_by(operation op, const type& operand);

}  // namespace tally::advisor

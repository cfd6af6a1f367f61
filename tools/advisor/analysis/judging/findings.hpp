// Puts what was found about a loop in order for a reader.
#pragma once

#include "model/advice.hpp"
#include "model/program.hpp"

namespace tally::advisor {

// Lists each name once, and draws the verdict from the reasons. It keeps only the reasons and the
// assumptions that bear on that verdict.
void settle(loop_advice& found);

// Finds where the source of a loop names each of its variables.
void add_mentions(loop_advice& found, const program& code, const function& f, const node& loop);

// For two instantiations of one loop: the worse stands for both, and two `yes` pool their tables.
void merge(loop_advice& kept, loop_advice other);

}  // namespace tally::advisor

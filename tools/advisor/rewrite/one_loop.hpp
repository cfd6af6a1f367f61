// Rewrites one loop for a target, or for a GPU, the long loops in a short one.
#pragma once

#include "rewrite/allocations.hpp"
#include "rewrite/directives.hpp"
#include "rewrite/edits.hpp"

namespace tally::advisor {

struct rewrite_context {
  const subject& all;
  const store_index& stores;
  const existing_directives& directives;
  const rewrite_options& options;
};

// Whether it is known to have too few iterations, at all its depths, to be worth a directive.
bool is_tiny(const subject& all, id loop);

// The loop is `yes`. Throws cannot_rewrite.
editor rewrite_loop(const rewrite_context& context, id loop);

}  // namespace tally::advisor

#pragma once

#include <tally/integrate.hpp>

#include "formula/formula.hpp"

namespace tally::cli {

// What the library integrates, on the CPU or a GPU. `f` was parsed with these `variables`.
detail::integrand integrand_from(const formula& f, const std::vector<variable>& variables);

}  // namespace tally::cli

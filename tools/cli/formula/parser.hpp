// The grammar.
#pragma once

#include <cstddef>
#include <span>

#include "formula/source.hpp"
#include "formula/tree.hpp"

namespace tally::cli {

tree parse_formula(const source& input, std::span<const variable> variables);

// The value of the constant expression in bytes [first, last) of the text, which is not NaN. The
// variables serve only to explain why one of them cannot stand there.
double parse_value(const source& input, std::size_t first, std::size_t last,
                   std::span<const variable> variables);

}  // namespace tally::cli

// The runs of cheap operations that the interpreter does in one pass over memory.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "formula/operations.hpp"

namespace tally::cli {

// An operation on one value v, and perhaps a constant k. Each rounds as it would alone.
enum class stage : std::uint8_t {
  none,
  scale,        // v * k
  shift,        // v + k
  square,       // v * v
  abs,          // |v|
  divide_into,  // k / v
  less,         // v < k, and so on
  less_equal,
  greater,
  greater_equal
};

inline constexpr std::size_t max_stages = 5;
using pattern = std::array<stage, max_stages>;
using stage_constants = std::array<double, max_stages>;

// The cheapest come first. A run may leave out a pattern's scales and shifts, since v * 1 and
// v + -0.0 are v, to the bit.
inline constexpr pattern patterns[] = {
    {},
    {stage::scale, stage::shift},
    {stage::shift, stage::square, stage::shift},
    {stage::shift, stage::abs},
    {stage::scale, stage::shift, stage::square, stage::scale, stage::shift},
    {stage::scale, stage::shift, stage::abs, stage::scale, stage::shift},
    {stage::scale, stage::shift, stage::divide_into},
    {stage::less},
    {stage::less_equal},
    {stage::greater},
    {stage::greater_equal}};

// What a pass then does with the pattern's value v and another row b.
struct join {
  operation op = operation::constant;  // `constant` for nothing
  bool swapped = false;                // b op v, and not v op b

  friend bool operator==(const join&, const join&) = default;
};

inline constexpr join joins[] = {{},
                                 {operation::add},
                                 {operation::multiply},
                                 {operation::subtract},
                                 {operation::subtract, true},
                                 {operation::divide},
                                 {operation::divide, true}};

}  // namespace tally::cli

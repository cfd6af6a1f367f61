#pragma once

#include <cstdint>
#include <vector>

namespace tally::test {

// The first words of a stream, from Random123.
std::vector<std::uint32_t> reference_words(std::uint64_t seed, std::int64_t stream,
                                           std::int64_t step, std::size_t count);

}  // namespace tally::test

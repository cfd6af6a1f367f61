#include "random/reference.hpp"

#include <Random123/philox.h>

namespace tally::test {

std::vector<std::uint32_t> reference_words(std::uint64_t seed, std::int64_t stream,
                                           std::int64_t step, std::size_t count) {
  const auto low = [](auto x) { return static_cast<std::uint32_t>(x); };
  const auto high = [](auto x) { return static_cast<std::uint32_t>(x >> 32); };
  std::vector<std::uint32_t> words;
  for (std::uint32_t block = 0; words.size() < count; ++block) {
    const auto drawn = r123::Philox4x32()({{block, low(step), low(stream), high(stream)}},
                                          {{low(seed), high(seed) ^ (high(step) * 0x9E3779B9U)}});
    words.insert(words.end(), drawn.begin(), drawn.end());
  }
  words.resize(count);
  return words;
}

}  // namespace tally::test

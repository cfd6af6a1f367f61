#include "support/groups.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <random>

#include "support/oracle.hpp"

namespace tally::test {
namespace {

using engine = std::mt19937_64;

template <class T>
using limits = std::numeric_limits<T>;

template <class T>
constexpr int lowest_bit = limits<T>::min_exponent - limits<T>::digits;

int between(engine& random, int least, int most) {
  return std::uniform_int_distribution(least, most)(random);
}

// Its bits lie in [low, high).
template <class T>
T term_within(engine& random, int low, int high) {
  const int digits = std::min(limits<T>::digits, high - low);
  const auto significand = static_cast<T>((random() | (std::uint64_t{1} << 63)) >> (64 - digits));
  const T x = std::ldexp(significand, between(random, low, high - digits));
  return random() % 2 == 0 ? x : -x;
}

template <class T>
T odd_value(engine& random) {
  const T payload = std::copysign(static_cast<T>(std::nan("0x7654321000000")), T{-1});
  const T choices[] = {limits<T>::infinity(), -limits<T>::infinity(), payload, T{0}, T{-0.0}};
  return choices[random() % std::size(choices)];
}

// Where `bits` bits start: at either end of the type's range, or anywhere.
template <class T>
int place_for(engine& random, int bits) {
  const int least = lowest_bit<T>;
  const int most = limits<T>::max_exponent - bits;
  const int places[] = {least, most, std::clamp(-bits / 2, least, most),
                        between(random, least, most)};
  return places[random() % std::size(places)];
}

// Pairs that cancel, after the first few terms.
template <class T>
void cancel_from(std::vector<T>& terms, std::size_t first) {
  for (std::size_t k = first; k < terms.size(); k += 2) {
    (k + 1 < terms.size() ? terms[k + 1] : terms[k]) = k + 1 < terms.size() ? -terms[k] : 0;
  }
}

template <class T>
std::vector<T> group_within(engine& random, std::size_t length, int low, int high) {
  std::vector<T> terms(length);
  for (T& x : terms) x = term_within<T>(random, low, high);
  if (length == 0) return terms;
  const auto kind = random() % 16;
  if (kind < 4) {
    cancel_from(terms, kind);
  } else if (kind < 8 && length >= 3 && high - low > limits<T>::digits) {
    cancel_from(terms, 3);
    terms[0] = term_within<T>(random, high - limits<T>::digits, high);
    terms[1] = std::ldexp(T{1}, high - limits<T>::digits - 1);
    terms[2] = std::ldexp(static_cast<T>(between(random, -1, 1)), low);
  } else if (kind == 8) {
    std::ranges::fill(terms, T{-0.0});
    if (random() % 2 == 0) terms[0] = 0;
  } else if (kind == 9) {
    for (int k = 0; k < 2; ++k) terms[random() % length] = odd_value<T>(random);
  }
  std::ranges::shuffle(terms, random);
  return terms;
}

// Mostly around a length that the seed picks, with a tail that passes each change of method.
std::vector<std::size_t> random_lengths(engine& random) {
  constexpr std::size_t usual_lengths[] = {2, 6, 16, 40, 100, 300, 1500, 6000};
  const std::size_t usual = usual_lengths[random() % std::size(usual_lengths)];
  std::vector<std::size_t> lengths(1 + (random() % std::min<std::size_t>(30'000 / usual, 700)));
  for (std::size_t& length : lengths) length = random() % (usual + 1);
  for (auto k = random() % 4; k > 0; --k) {
    lengths[random() % lengths.size()] = random() % (std::size_t{1} << between(random, 6, 15));
  }
  return lengths;
}

template <class T>
testing::AssertionResult compare(const std::vector<T>& actual, const groups<T>& all,
                                 const std::vector<T>* old) {
  if (actual.size() != all.size()) return testing::AssertionFailure() << "the sizes differ";
  using bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  for (std::size_t k = 0; k < all.size(); ++k) {
    std::vector<T> terms = all[k];
    if (old != nullptr && terms.empty()) {
      if (std::bit_cast<bits>(actual[k]) == std::bit_cast<bits>((*old)[k])) continue;
      return testing::AssertionFailure() << "element " << k << " has no terms, and changed";
    }
    if (old != nullptr) terms.push_back((*old)[k]);
    testing::AssertionResult same = same_bits(actual[k], true_sum(terms));
    if (!same) return same << " for group " << k << ", of " << all[k].size() << " terms";
  }
  return testing::AssertionSuccess();
}

}  // namespace

template <class T>
std::vector<T> random_group(std::uint64_t seed, std::size_t length) {
  engine random(seed);
  constexpr int spans[] = {8, 24, 53, 60, 80, 100, 110, 130, 200, 3000};
  const int bits =
      std::min(spans[random() % std::size(spans)], limits<T>::max_exponent - lowest_bit<T>);
  const int low = place_for<T>(random, bits);
  return group_within<T>(random, length, low, low + bits);
}

template <class T>
groups<T> random_groups(std::uint64_t seed) {
  engine random(seed);
  groups<T> all;
  for (const std::size_t length : random_lengths(random)) {
    all.push_back(random_group<T>(random(), length));
  }
  return all;
}

template <class T>
groups<T> groups_within(std::uint64_t seed, int bits) {
  engine random(seed);
  const int low = place_for<T>(random, bits);
  groups<T> all{{std::ldexp(T{1}, low), std::ldexp(T{-1}, low + bits - 1)}};
  for (const std::size_t length : random_lengths(random)) {
    all.push_back(group_within<T>(random, length, low, low + bits));
  }
  return all;
}

template <class T>
ragged_terms<T>::ragged_terms(const groups<T>& all) {
  for (const std::vector<T>& group : all) {
    values.insert(values.end(), group.begin(), group.end());
    offsets.push_back(std::ssize(values));
  }
}

template <class T>
scattered_terms<T>::scattered_terms(const groups<T>& all, std::uint64_t seed)
    : values(ragged_terms(all).values) {
  std::int32_t target = 0;
  for (const std::vector<T>& group : all) targets.insert(targets.end(), group.size(), target++);
  engine random(seed);
  for (std::size_t left = values.size(); left > 1; --left) {
    const std::size_t other = random() % left;
    std::swap(values[left - 1], values[other]);
    std::swap(targets[left - 1], targets[other]);
  }
}

template <class T>
std::vector<T> old_values(const groups<T>& all, std::uint64_t seed) {
  engine random(seed);
  std::vector<T> old;
  for (const std::vector<T>& group : all) {
    const T choices[] = {0, T{-0.0}, odd_value<T>(random), group.empty() ? 1 : -group[0],
                         term_within<T>(random, lowest_bit<T>, limits<T>::max_exponent)};
    old.push_back(choices[random() % std::size(choices)]);
  }
  return old;
}

template <class T>
testing::AssertionResult are_sums_of(const std::vector<T>& actual, const groups<T>& all) {
  return compare<T>(actual, all, nullptr);
}

template <class T>
testing::AssertionResult are_sums_of(const std::vector<T>& actual, const groups<T>& all,
                                     const std::vector<T>& old) {
  return compare(actual, all, &old);
}

#define TALLY_INSTANTIATE(T)                                                              \
  template groups<T> random_groups(std::uint64_t);                                        \
  template std::vector<T> random_group(std::uint64_t, std::size_t);                       \
  template groups<T> groups_within(std::uint64_t, int);                                   \
  template struct ragged_terms<T>;                                                        \
  template struct scattered_terms<T>;                                                     \
  template std::vector<T> old_values(const groups<T>&, std::uint64_t);                    \
  template testing::AssertionResult are_sums_of(const std::vector<T>&, const groups<T>&); \
  template testing::AssertionResult are_sums_of(const std::vector<T>&, const groups<T>&,  \
                                                const std::vector<T>&);
TALLY_INSTANTIATE(float)
TALLY_INSTANTIATE(double)

}  // namespace tally::test

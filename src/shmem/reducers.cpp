#include "shmem/reducers.hpp"

#include <cmath>
#include <complex>
#include <functional>
#include <tally/detail/exact/short_sum.hpp>
#include <tally/exact.hpp>
#include <vector>

#include "core/default_float_mode.hpp"
#include "shmem/long_double_sum.hpp"
#include "shmem/operations.hpp"

namespace tally::detail::shmem {
namespace {

using part_list = std::span<const std::byte* const>;

template <class T>
T load(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}

// The bytes that pad a long double are zero, so the results are alike to the last byte.
template <class T>
void store(std::byte* to, T value) {
  constexpr bool is_padded = std::numeric_limits<T>::digits == 64 && sizeof(T) > 8;
  if constexpr (is_padded) std::memset(to, 0, sizeof(T));
  std::memcpy(to, &value, is_padded ? 10 : sizeof(T));
}

template <class T, class Join>
void fold(part_list parts, std::span<std::byte> out, const Join& join) {
  std::byte* const total = out.data();
  const std::size_t size = out.size();
  std::memcpy(total, parts[0], size);
  for (const std::byte* part : parts.subspan(1)) {
    for (std::size_t at = 0; at < size; at += sizeof(T)) {
      store(total + at, static_cast<T>(join(load<T>(total + at), load<T>(part + at))));
    }
  }
}

template <class T>
void reduce_integers(reduce_op op, part_list parts, std::span<std::byte> out) {
  // Anything narrower would be promoted to int, and could overflow.
  using wrapping = std::common_type_t<std::make_unsigned_t<T>, unsigned>;
  using bits = std::make_unsigned_t<T>;
  switch (op) {
    case reduce_op::bit_and:
      fold<bits>(parts, out, std::bit_and<bits>());
      break;
    case reduce_op::bit_or:
      fold<bits>(parts, out, std::bit_or<bits>());
      break;
    case reduce_op::bit_xor:
      fold<bits>(parts, out, std::bit_xor<bits>());
      break;
    case reduce_op::sum:
      fold<bits>(parts, out, std::plus<wrapping>());
      break;
    case reduce_op::prod:
      fold<bits>(parts, out, std::multiplies<wrapping>());
      break;
    case reduce_op::max:
      fold<T>(parts, out, [](T a, T b) { return std::max(a, b); });
      break;
    case reduce_op::min:
      fold<T>(parts, out, [](T a, T b) { return std::min(a, b); });
      break;
  }
}

template <class T>
[[gnu::noinline]] T long_sum_at(part_list parts, std::size_t at) {
  accumulator<T> total;
  for (const std::byte* part : parts) total += load<T>(part + at);
  return total.value();
}

template <class T>
void sum_exactly(part_list parts, std::span<std::byte> out) {
  for (std::size_t at = 0; at < out.size(); at += sizeof(T)) {
    short_sum<T> total;
    bool exact = true;
    for (const std::byte* part : parts) exact &= total.try_add(load<T>(part + at));
    store(&out[at], exact ? total.settle({}).total.value : long_sum_at<T>(parts, at));
  }
}

template <>
void sum_exactly<long double>(part_list parts, std::span<std::byte> out) {
  std::vector<long double> terms(parts.size());
  for (std::size_t at = 0; at < out.size(); at += sizeof(long double)) {
    for (std::size_t k = 0; k < parts.size(); ++k) terms[k] = load<long double>(parts[k] + at);
    store(&out[at], exact_sum(terms));
  }
}

template <class T>
void reduce_reals(reduce_op op, part_list parts, std::span<std::byte> out) {
  if (op == reduce_op::sum) {
    sum_exactly<T>(parts, out);
  } else if (op == reduce_op::prod) {
    fold<T>(parts, out, std::multiplies<T>());
  } else {
    fold<T>(parts, out, [wants_max = op == reduce_op::max](T a, T b) {
      if (std::isunordered(a, b)) return std::numeric_limits<T>::quiet_NaN();
      const bool a_is_less = a < b || (a == b && std::signbit(a));
      return a_is_less == wants_max ? b : a;
    });
  }
}

template <class T>
void reduce_complex(reduce_op op, part_list parts, std::span<std::byte> out) {
  if (op == reduce_op::sum) {
    sum_exactly<T>(parts, out);
  } else {
    fold<std::complex<T>>(parts, out, std::multiplies<>());
  }
}

}  // namespace

void reduce_parts(reduction how, std::size_t width, part_list parts, std::span<std::byte> out) {
  if (out.empty()) return;
  const default_float_mode mode;
  if (how.kind == number_kind::complex) {
    (width == 2 * sizeof(float) ? reduce_complex<float> : reduce_complex<double>)(how.op, parts,
                                                                                  out);
  } else if (how.kind != number_kind::real) {
    with_word(width, [&]<class Word>(Word /*zero*/) {
      (how.kind == number_kind::signed_integer ? reduce_integers<std::make_signed_t<Word>>
                                               : reduce_integers<Word>)(how.op, parts, out);
    });
  } else if (width == sizeof(float)) {
    reduce_reals<float>(how.op, parts, out);
  } else if (width == sizeof(double)) {
    reduce_reals<double>(how.op, parts, out);
  } else {
    reduce_reals<long double>(how.op, parts, out);
  }
}

}  // namespace tally::detail::shmem

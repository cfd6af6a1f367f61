// One element of a reduction, in a kernel. It has the bits that the host's reducers give.
//
// Elements are bits, of any width up to 8 bytes. Conversions are written in PTX, where no flag of
// the compiler's can make them flush to zero.
#ifndef TALLY_SHMEM_GPU_ARITHMETIC_CUH
#define TALLY_SHMEM_GPU_ARITHMETIC_CUH

#include "desk.cuh"

// NOLINTBEGIN(modernize-*, misc-const-correctness): it is C++11, and asm writes variables
namespace tally_shmem {
namespace gpu {

struct format {
  number_kind kind;
  uint32_t width;
};

TALLY_SHMEM_DEVICE double widen_float(uint32_t bits) {
  double wide = 0;
  asm("cvt.f64.f32 %0, %1;" : "=d"(wide) : "f"(__uint_as_float(bits)));
  return wide;
}

TALLY_SHMEM_DEVICE double widen(uint64_t bits, format of) {
  if (of.width == 8) return from_bits<double>(bits);
  if (of.width == 4) return widen_float(static_cast<uint32_t>(bits));
  if (of.kind == number_kind::bfloat) return widen_float(static_cast<uint32_t>(bits) << 16);
  double wide = 0;
  asm("cvt.f64.f16 %0, %1;" : "=d"(wide) : "h"(static_cast<uint16_t>(bits)));
  return wide;
}

// To nearest, with ties to even. Any NaN gives the positive quiet one.
TALLY_SHMEM_DEVICE uint64_t narrow(double x, format to) {
  const bool is_nan = isnan(x);
  float single = 0;
  if (to.width == 8) return is_nan ? 0x7FF8000000000000 : bits_of(x);
  if (to.width == 4) {
    asm("cvt.rn.f32.f64 %0, %1;" : "=f"(single) : "d"(x));
    return is_nan ? 0x7FC00000 : __float_as_uint(single);
  }
  if (to.kind == number_kind::bfloat) {
    // A last bit that is set for whatever was dropped keeps the second rounding right.
    asm("cvt.rz.f32.f64 %0, %1;" : "=f"(single) : "d"(x));
    uint32_t bits = __float_as_uint(single);
    if (widen_float(bits) != x) bits |= 1;
    return is_nan ? 0x7FC0 : (bits + 0x7FFF + ((bits >> 16) & 1)) >> 16;
  }
  uint16_t half = 0;
  asm("cvt.rn.f16.f64 %0, %1;" : "=h"(half) : "d"(x));
  return is_nan ? 0x7E00 : half;
}

// The same element on each PE of a team, and what they come to. Those of other machines have been
// fetched.
struct column {
  const char* own;
  const char* fetched;
  uint32_t spacing;  // between the fetched ones
  int team;
  int count;
  format numbers;
  reduce_op op;
  uint64_t total;
  // For a hard sum
  int next;
  double term;

  TALLY_SHMEM_DEVICE uint64_t bits(int rank) const {
    const int pe = member(team, rank);
    return load_word(
        here.peers[pe].is_near ? on_peer(own, pe) : fetched + static_cast<size_t>(rank) * spacing,
        numbers.width);
  }
};

// The long accumulator needs C++20 and a kilobyte a thread, so the host's does the rare hard sum.
TALLY_SHMEM_APART void sum_on_host(request& asked, const char* name, column& terms) {
  prepare(asked, name, message_header::kind::terms, -1, {});
  asked.header.operand = atomicAdd(&here.books->hard_sums, 1);
#pragma unroll 1
  for (terms.next = 0; terms.next <= terms.count; ++terms.next) {
    if (terms.next < terms.count) {
      terms.term = widen(terms.bits(terms.next), terms.numbers);
      asked.data = walk_of(here.start, &terms.term, 1, sizeof(double));
    } else {
      asked.header.what = message_header::kind::sum;
      asked.data = walk_of(here.start, nullptr, 1, terms.numbers.width);
    }
    send(asked);
  }
  terms.total = narrow(from_bits<double>(asked.answer), terms.numbers);
}

// The plain sum's rounding errors are added twice, rounding down and up. If both ends of that
// interval round to one result, so does the true sum.
struct bounded_sum {
  double plain = -0.0;
  double least_error = 0;
  double most_error = 0;
  double specials = 0;

  TALLY_SHMEM_DEVICE void add(double x) {
    if (!isfinite(x)) specials += x;
    const double next = __dadd_rn(plain, x);
    const double taken = __dsub_rn(next, plain);
    const double error = __dadd_rn(__dsub_rn(plain, __dsub_rn(next, taken)), __dsub_rn(x, taken));
    least_error = __dadd_rd(least_error, error);
    most_error = __dadd_ru(most_error, error);
    plain = next;
  }

  // Returns false if the result is open, which takes a near tie, deep cancellation or an overflow
  // on the way.
  TALLY_SHMEM_DEVICE bool round_to(format numbers, uint64_t& total) const {
    const bool is_double = numbers.width == 8;
    double low = is_double ? __dadd_rn(plain, least_error) : __dadd_rd(plain, least_error);
    const double high = is_double ? __dadd_rn(plain, most_error) : __dadd_ru(plain, most_error);
    const bool is_plain = least_error == 0 && most_error == 0;
    if (is_plain) low = plain;  // which has the right sign for a zero
    if (!isfinite(specials)) low = specials;
    total = narrow(low, numbers);
    return is_plain || !isfinite(specials) || (!isnan(low) && total == narrow(high, numbers));
  }
};

TALLY_SHMEM_APART bool exact_sum(column& terms) {
  bounded_sum sum;
#pragma unroll 1
  for (int rank = 0; rank < terms.count; ++rank) sum.add(widen(terms.bits(rank), terms.numbers));
  return sum.round_to(terms.numbers, terms.total);
}

// A product of two narrower numbers is exact as a double, so it is rounded once.
TALLY_SHMEM_DEVICE uint64_t join_reals(reduce_op op, uint64_t a, uint64_t b, format of) {
  const double x = widen(a, of);
  const double y = widen(b, of);
  if (op == reduce_op::prod || isnan(x) || isnan(y)) return narrow(__dmul_rn(x, y), of);
  const bool a_is_less = x < y || (x == y && signbit(x));
  return a_is_less == (op == reduce_op::max) ? b : a;
}

// Bits above the width mean nothing.
TALLY_SHMEM_DEVICE uint64_t join_integers(reduce_op op, uint64_t a, uint64_t b, format of) {
  if (op == reduce_op::sum) return a + b;
  if (op == reduce_op::prod) return a * b;
  if (op == reduce_op::bit_and) return a & b;
  if (op == reduce_op::bit_or) return a | b;
  if (op == reduce_op::bit_xor) return a ^ b;
  const bool a_is_less = compare(a, less, b, of.width, of.kind == number_kind::signed_integer);
  return a_is_less == (op == reduce_op::max) ? b : a;
}

TALLY_SHMEM_DEVICE bool is_real(format of) {
  return of.kind == number_kind::real || of.kind == number_kind::bfloat;
}

TALLY_SHMEM_DEVICE bool is_exact_sum(reduce_op op, format of) {
  return is_real(of) && op == reduce_op::sum;
}

// For all but an exact sum.
TALLY_SHMEM_DEVICE uint64_t join(reduce_op op, uint64_t a, uint64_t b, format of) {
  return is_real(of) ? join_reals(op, a, b, of) : join_integers(op, a, b, of);
}

TALLY_SHMEM_APART void fold(column& terms) {
  uint64_t total = terms.bits(0);
#pragma unroll 1
  for (int rank = 1; rank < terms.count; ++rank) {
    total = join(terms.op, total, terms.bits(rank), terms.numbers);
  }
  terms.total = total;
}

TALLY_SHMEM_DEVICE void find_total(request& asked, const char* name, column& terms) {
  if (!is_exact_sum(terms.op, terms.numbers)) {
    fold(terms);
  } else if (!exact_sum(terms)) {
    sum_on_host(asked, name, terms);
  }
}

}  // namespace gpu
}  // namespace tally_shmem
// NOLINTEND(modernize-*, misc-const-correctness)

#endif

/* The specification's tables of types. Each calls X(F, type, _name).
 *
 * A table has two parts: its distinct types, which the generic forms choose among, and the whole,
 * which adds their other names. Names start with an underscore, so that no macro replaces them. */
#ifndef TALLY_SHMEM_TYPES_H
#define TALLY_SHMEM_TYPES_H

/* NOLINTBEGIN(modernize-use-using) */
__extension__ typedef float _Complex tally_shmem_complexf;
__extension__ typedef double _Complex tally_shmem_complexd;
/* NOLINTEND(modernize-use-using) */

/* clang-format off */
#define TALLY_SHMEM_SIGNED(X, F) X(F, int, _int) X(F, long, _long) X(F, long long, _longlong)
#define TALLY_SHMEM_UNSIGNED(X, F) \
  X(F, unsigned int, _uint) X(F, unsigned long, _ulong) X(F, unsigned long long, _ulonglong)
#define TALLY_SHMEM_SHORTS(X, F) X(F, short, _short) X(F, unsigned short, _ushort)
#define TALLY_SHMEM_FLOATS(X, F) X(F, float, _float) X(F, double, _double)
#define TALLY_SHMEM_REALS(X, F) TALLY_SHMEM_FLOATS(X, F) X(F, long double, _longdouble)
#define TALLY_SHMEM_COMPLEX(X, F) \
  X(F, tally_shmem_complexf, _complexf) X(F, tally_shmem_complexd, _complexd)
#define TALLY_SHMEM_EXACT_SIGNED(X, F) X(F, int32_t, _int32) X(F, int64_t, _int64)
#define TALLY_SHMEM_EXACT_UNSIGNED(X, F) X(F, uint32_t, _uint32) X(F, uint64_t, _uint64)
#define TALLY_SHMEM_NARROW_SIGNED(X, F) X(F, int8_t, _int8) X(F, int16_t, _int16)
#define TALLY_SHMEM_NARROW_UNSIGNED(X, F) X(F, uint8_t, _uint8) X(F, uint16_t, _uint16)
#define TALLY_SHMEM_OTHER_NAMES(X, F)                             \
  TALLY_SHMEM_EXACT_SIGNED(X, F) TALLY_SHMEM_EXACT_UNSIGNED(X, F) \
  X(F, size_t, _size) X(F, ptrdiff_t, _ptrdiff)

#define TALLY_SHMEM_AMO_DISTINCT(X, F) TALLY_SHMEM_SIGNED(X, F) TALLY_SHMEM_UNSIGNED(X, F)
#define TALLY_SHMEM_AMO_TYPES(X, F) TALLY_SHMEM_AMO_DISTINCT(X, F) TALLY_SHMEM_OTHER_NAMES(X, F)

#define TALLY_SHMEM_EXTENDED_DISTINCT(X, F) TALLY_SHMEM_AMO_DISTINCT(X, F) TALLY_SHMEM_FLOATS(X, F)
#define TALLY_SHMEM_EXTENDED_TYPES(X, F) TALLY_SHMEM_AMO_TYPES(X, F) TALLY_SHMEM_FLOATS(X, F)

#define TALLY_SHMEM_BITWISE_DISTINCT(X, F) TALLY_SHMEM_UNSIGNED(X, F) TALLY_SHMEM_EXACT_SIGNED(X, F)
#define TALLY_SHMEM_BITWISE_TYPES(X, F) \
  TALLY_SHMEM_BITWISE_DISTINCT(X, F) TALLY_SHMEM_EXACT_UNSIGNED(X, F)

#define TALLY_SHMEM_WAIT_DISTINCT(X, F) TALLY_SHMEM_AMO_DISTINCT(X, F) TALLY_SHMEM_SHORTS(X, F)
#define TALLY_SHMEM_WAIT_TYPES(X, F) TALLY_SHMEM_AMO_TYPES(X, F) TALLY_SHMEM_SHORTS(X, F)

#define TALLY_SHMEM_CHARS(X, F) \
  X(F, char, _char) X(F, signed char, _schar) X(F, unsigned char, _uchar)
#define TALLY_SHMEM_RMA_DISTINCT(X, F) \
  TALLY_SHMEM_WAIT_DISTINCT(X, F) TALLY_SHMEM_REALS(X, F) TALLY_SHMEM_CHARS(X, F)
#define TALLY_SHMEM_RMA_TYPES(X, F) TALLY_SHMEM_KERNEL_TYPES(X, F) X(F, long double, _longdouble)
/* Kernels have no long double. */
#define TALLY_SHMEM_KERNEL_TYPES(X, F)                                          \
  TALLY_SHMEM_WAIT_TYPES(X, F) TALLY_SHMEM_FLOATS(X, F) TALLY_SHMEM_CHARS(X, F) \
  TALLY_SHMEM_NARROW_SIGNED(X, F) TALLY_SHMEM_NARROW_UNSIGNED(X, F)

#define TALLY_SHMEM_SUM_DISTINCT(X, F) TALLY_SHMEM_RMA_DISTINCT(X, F) TALLY_SHMEM_COMPLEX(X, F)
#define TALLY_SHMEM_SUM_TYPES(X, F) TALLY_SHMEM_RMA_TYPES(X, F) TALLY_SHMEM_COMPLEX(X, F)

#define TALLY_SHMEM_MASK_DISTINCT(X, F)                              \
  TALLY_SHMEM_BITWISE_DISTINCT(X, F) TALLY_SHMEM_NARROW_SIGNED(X, F) \
  X(F, unsigned char, _uchar) X(F, unsigned short, _ushort)
#define TALLY_SHMEM_MASK_TYPES(X, F)                               \
  TALLY_SHMEM_MASK_DISTINCT(X, F) TALLY_SHMEM_EXACT_UNSIGNED(X, F) \
  TALLY_SHMEM_NARROW_UNSIGNED(X, F) X(F, size_t, _size)

/* The reductions over an active set */
#define TALLY_SHMEM_OLD_MASK(X, F) TALLY_SHMEM_WAIT_DISTINCT(X, F) X(F, unsigned char, _uchar)
#define TALLY_SHMEM_OLD_ORDERED(X, F) TALLY_SHMEM_OLD_MASK(X, F) TALLY_SHMEM_REALS(X, F)
#define TALLY_SHMEM_OLD_SUM(X, F) TALLY_SHMEM_OLD_ORDERED(X, F) TALLY_SHMEM_COMPLEX(X, F)

/* Untyped calls: X(F, bytes in an element, the name's size) */
#define TALLY_SHMEM_WORD_SIZES(X, F) X(F, 4, 32) X(F, 8, 64)
#define TALLY_SHMEM_SIZES(X, F) X(F, 1, 8) X(F, 2, 16) TALLY_SHMEM_WORD_SIZES(X, F) X(F, 16, 128)
/* clang-format on */

#endif

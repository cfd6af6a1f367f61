// Every type that the library is compiled for.
#pragma once

#define TALLY_FOR_EACH_INTEGER(X) \
  X(std::int8_t)                  \
  X(std::int16_t)                 \
  X(std::int32_t)                 \
  X(std::int64_t) X(std::uint8_t) X(std::uint16_t) X(std::uint32_t) X(std::uint64_t)
#define TALLY_FOR_EACH_ELEMENT(X) X(float) X(double) TALLY_FOR_EACH_INTEGER(X)
#define TALLY_FOR_EACH_SUM(X) X(float) X(double) X(std::int64_t) X(std::uint64_t)
#define TALLY_FOR_EACH_PRODUCT(X) \
  X(product<float>) X(product<double>) X(product<std::int64_t>) X(product<std::uint64_t>)

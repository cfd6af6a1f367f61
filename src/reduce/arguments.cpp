// What a reduction says about arguments that it cannot take.
#include <fmt/core.h>

#include <tally/reduce/scalar.hpp>

namespace tally::detail {

index_set::index_set(range indices) : indices_(indices) {
  index_t size = 0;
  const bool reversed = indices.last < indices.first;
  if (reversed || __builtin_sub_overflow(indices.last, indices.first, &size)) {
    throw exception(failure::invalid_argument,
                    fmt::format("the range from {} to {} {}", indices.first, indices.last,
                                reversed ? "ends before it starts: swap its ends"
                                         : "holds more than 2^63 - 1 indices: split it"));
  }
}

void throw_lambda_needs_nvcc() {
  throw exception(failure::no_gpu,
                  "a lambda cannot run on a GPU unless nvcc compiled it: compile its file as CUDA "
                  "(name it .cu), or pass tally::cpu");
}

}  // namespace tally::detail

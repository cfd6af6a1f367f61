// Lets torch_scatter.py call tally on PyTorch's own tensors.
#include <iostream>
#include <tally/reduce.hpp>

// Waits for the result. Returns whether it succeeded.
extern "C" bool tally_scatter_add(const double* values, const std::int64_t* targets,
                                  std::int64_t size, double* out, std::int64_t out_size) {
  try {
    tally::scatter_add(tally::gpu{}, tally::span(values, size), tally::span(targets, size),
                       tally::span(out, out_size));
    tally::synchronize(tally::gpu{});
    return true;
  } catch (const tally::exception& error) {
    std::cerr << error.what() << '\n';
    return false;
  }
}

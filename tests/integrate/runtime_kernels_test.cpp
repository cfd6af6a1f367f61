// NVRTC compiles a formula's kernels from the headers inside the library. That needs no GPU.
#include "formula/formula.hpp"
#include "support/back_ends.hpp"

namespace tally::test {
namespace {

using detail::sampler;

TEST(runtime_kernels, compile_for_every_kind_of_pass) {
  const cli::formula f("exp(-x^2) * cos(y); if(x < y, erf(x), x^y)", {{"x", 0, 1}, {"y", 0, 1}});
  for (const sampler kind :
       {sampler::listed, sampler::midpoint, sampler::plain, sampler::sobol, sampler::vegas}) {
    EXPECT_THAT(detail::compile_kernel(f.cuda_source(), kind, 2, 2, 90),
                testing::StartsWith("\177ELF"));
  }
}

TEST(runtime_kernels, fit_in_shared_memory_at_the_largest_sizes) {
  const std::string source =
      "__device__ void formula(const double* x, double* out) {"
      "  for (int v = 0; v < 16; ++v) out[v] = x[v];"
      "}";
  for (const int dimensions : {40, 64}) {
    EXPECT_THAT(detail::compile_kernel(source, sampler::vegas, dimensions, 16, 75),
                testing::StartsWith("\177ELF"));
  }
}

TEST(runtime_kernels, are_ptx_for_a_gpu_that_nvrtc_does_not_know) {
  const cli::formula f("x", {{"x", 0, 1}});
  EXPECT_THAT(detail::compile_kernel(f.cuda_source(), sampler::listed, 1, 1, 999),
              testing::HasSubstr(".entry"));
}

}  // namespace
}  // namespace tally::test

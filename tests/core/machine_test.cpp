#include <hwy/targets.h>
#include <omp.h>

#include "support/back_ends.hpp"

namespace tally::test {
namespace {

TEST(machine, best_device_is_a_gpu_only_if_there_is_one) {
  EXPECT_EQ(best_device().is_gpu(), !gpus().empty());
  EXPECT_EQ(why_no_gpu().empty(), !gpus().empty());
}

#if HWY_ARCH_X86
TEST(machine, has_the_vector_units_that_highway_finds) {
  std::vector<std::string> expected;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    expected.emplace_back(hwy::TargetName(target));
  }
  EXPECT_EQ(vector_units(), expected);
}
#endif

TEST(machine, any_holds_what_it_was_given) {
  const any on_cpu = cpu{.threads = 3};
  EXPECT_EQ(on_cpu.as_cpu()->threads, 3);
  EXPECT_EQ(on_cpu.as_gpu(), nullptr);
  const any on_gpu = gpu{.device = 2};
  EXPECT_EQ(on_gpu.as_gpu()->device, 2);
  EXPECT_EQ(on_gpu.as_cpu(), nullptr);
}

TEST(machine, a_missing_gpu_throws_and_never_falls_back) {
  const gpu missing{.device = 1000};
  const std::vector<double> x{1, 2};
  const auto no_gpu = fails_with(failure::no_gpu, "no GPU");
  EXPECT_THAT([&] { return sum(missing, x); }, no_gpu);
  EXPECT_THAT([&] { return sum(missing, std::vector<double>{}); }, no_gpu);
  EXPECT_THAT([&] { return buffer<int>(missing, 1); }, no_gpu);
  EXPECT_THAT([&] { synchronize(missing); }, no_gpu);
}

TEST(machine, a_lambda_that_nvcc_did_not_compile_cannot_run_on_a_gpu) {
  const any on = gpu{};
  const auto needs_nvcc = fails_with(failure::no_gpu, "nvcc");
  EXPECT_THAT([&] { return sum(on, 3, [](index_t i) { return i; }); }, needs_nvcc);
  EXPECT_THAT([&] { for_each(on, 3, [](index_t) {}); }, needs_nvcc);
}

TEST(machine, zero_threads_means_the_count_of_openmp) {
  const int before = omp_get_max_threads();
  omp_set_num_threads(5);
  EXPECT_EQ(thread_count(), 5);
  EXPECT_EQ(reduce(cpu{}, 100, [](index_t) { return omp_get_num_threads(); }, maximum{}), 5);
  omp_set_num_threads(before);
}

TEST(machine, a_bad_thread_count_is_named) {
  for (const int threads : {-1, cpu::max_threads + 1}) {
    EXPECT_THAT([&] { return sum(cpu{threads}, std::vector{1.0}); },
                fails_with(failure::invalid_argument, std::to_string(threads) + " threads"));
  }
}

TEST(machine, each_vector_unit_can_be_chosen) {
  for (const std::string& unit : vector_units()) {
    use_vector_unit(unit);
    EXPECT_EQ(vector_unit(), unit);
  }
  use_vector_unit(vector_units().front());
  EXPECT_THAT([] { use_vector_unit("MMX"); },
              fails_with(failure::invalid_argument, vector_units().front()));
}

}  // namespace
}  // namespace tally::test

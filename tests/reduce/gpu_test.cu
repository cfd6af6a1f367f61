// What only a GPU has: streams, graphs, two kinds of memory, and failures that come late.
#include <cuda.h>
#include <curand_kernel.h>
#include <dlfcn.h>

#include <chrono>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <limits>

#include "support/back_ends.hpp"
#include "support/oracle.hpp"
#include "support/streams.hpp"

namespace tally::test {
namespace {

using gpu_calls = needs_gpu;

TALLY_GPU_TEST(gpu_calls, refuse_memory_of_the_other_side) {
  std::vector<double> host{1, 2};
  const buffer<double> device(gpu{}, host);
  const auto host_memory = fails_with(failure::invalid_argument, "host memory");
  EXPECT_THAT([&] { return sum(gpu{}, host); }, host_memory);
  EXPECT_THAT([&] { return dot(gpu{}, device, host); }, host_memory);
  EXPECT_THAT([&] { return reduce(gpu{}, host, minimum{}); }, host_memory);
  EXPECT_THAT([&] { sum_into(gpu{}, host.data(), device); }, host_memory);
  EXPECT_THAT([&] { return sum(cpu{}, device); },
              fails_with(failure::invalid_argument, "GPU memory"));
  EXPECT_EQ(sum(gpu{}, device), 3);
}

TALLY_GPU_TEST(gpu_calls, take_pinned_and_managed_memory) {
  double* pinned = nullptr;
  double* managed = nullptr;
  ASSERT_CUDA(cudaMallocHost(&pinned, sizeof(double)));
  ASSERT_CUDA(cudaMallocManaged(&managed, 2 * sizeof(double)));
  managed[0] = managed[1] = 2;
  sum_into(gpu{}, pinned, span(managed, 2));
  synchronize(gpu{});
  EXPECT_EQ(*pinned, 4);
  EXPECT_EQ(sum(cpu{}, span(managed, 2)), 4);
  ASSERT_CUDA(cudaFree(managed));
  ASSERT_CUDA(cudaFreeHost(pinned));
}

// Ties at each place in a limb, broken from each depth, under a pair that cancels.
TALLY_GPU_TEST(gpu_calls, round_a_tie_by_the_sign_of_what_lies_under_it) {
  std::vector<double> terms;
  for (int scale = 0; scale < 32; ++scale) {
    for (const int depth : {54, 64, 75, 96, 107, 130, 1000}) {
      for (const double lead : {1.0, 0x1.0000000000001p0, -1.0, -0x1.fffffffffffffp0}) {
        for (const double rest : {-1.0, 0.0, 1.0}) {
          terms.insert(terms.end(),
                       {std::ldexp(lead, scale), std::ldexp(1.0, scale - 53),
                        std::ldexp(rest, scale - depth), 0x1.8p300, -0x1p300, -0x1p299});
        }
      }
    }
  }
  constexpr index_t length = 6;
  const buffer x(gpu{}, terms);
  buffer<double> totals(gpu{}, x.size() / length);
  for (index_t k = 0; k < totals.size(); ++k) {
    sum_into(gpu{}, totals.data() + k, span(x.data() + k * length, length));
  }
  auto first = terms.begin();
  for (const double total : totals.to_host()) {
    ASSERT_TRUE(same_bits(total, true_sum(std::vector(first, first + length))))
        << first - terms.begin();
    first += length;
  }
}

// Past some length, blocks take their tiles from a shared count, which each call must leave at
// zero.
TALLY_GPU_TEST(gpu_calls, read_each_term_of_a_long_array_once) {
  buffer<double> x(gpu{}, 60'000'002);
  const span<double> terms = x.view();
  for_each(gpu{}, x.size(), TALLY_LAMBDA((index_t i) { terms[i] = static_cast<double>(i); }));
  buffer<double> total(gpu{}, 1);
  for (const index_t size : {60'000'001, 3'000'001, 60'000'000, 9'000'000, 20'000'003}) {
    const span<const double> part(x.data() + 1, size);
    const index_t expected = size * (size + 1) / 2;
    sum_into(gpu{}, total.data(), part);
    EXPECT_EQ(total.to_host()[0], expected);
    EXPECT_EQ(sum(gpu{}, part), expected);
    EXPECT_EQ(reduce(gpu{}, part, argmax{}).index, size - 1);
  }
}

// Narrower types have other tiles, and more blocks. A gigabyte reaches the shared count in each.
template <class T>
void check_a_gigabyte_of() {
  constexpr index_t period = 101;
  const index_t periods = 1'000'000'000 / (period * index_t{sizeof(T)});
  buffer<T> x(gpu{}, periods * period);
  const span<T> terms = x.view();
  for_each(gpu{}, x.size(), TALLY_LAMBDA((index_t i) { terms[i] = static_cast<T>(i % period); }));
  const auto total = sum(gpu{}, x);
  const index_t expected = periods * period * (period - 1) / 2;
  EXPECT_EQ(total, static_cast<decltype(total)>(expected));
  EXPECT_EQ(reduce(gpu{}, x, maximum{}), period - 1);
}

TALLY_GPU_TEST(gpu_calls, read_long_arrays_of_each_width) {
  check_a_gigabyte_of<std::int8_t>();
  check_a_gigabyte_of<std::uint16_t>();
  check_a_gigabyte_of<std::int32_t>();
  check_a_gigabyte_of<std::int64_t>();
  check_a_gigabyte_of<float>();
}

// Blocks meet in one way for up to 2^24 terms, and in another for more. These terms lie in
// different blocks, among negative zeros, and reach both ends of a sum and each of its counters.
template <class T>
void check_the_meeting_of_blocks() {
  using limits = std::numeric_limits<T>;
  constexpr T most = limits::max();
  constexpr T least = limits::denorm_min();
  constexpr T infinity = limits::infinity();
  const std::vector<T> cases[] = {{-T{0}},
                                  {0},
                                  {most, most, -least, -most, -most},
                                  {-most, least, -most, most},
                                  {most, most},
                                  {-1, least, -limits::min()},
                                  {1, -infinity},
                                  {infinity, -infinity},
                                  {limits::quiet_NaN(), 1}};
  buffer<T> total(gpu{}, 1);
  for (const index_t size : {100'003, 1 << 24, (1 << 24) + 1}) {
    buffer<T> x(gpu{}, size);
    const span<T> terms = x.view();
    for (const std::vector<T>& few : cases) {
      const buffer placed(gpu{}, few);
      const span<const T> from = placed.view();
      const index_t apart = size / from.size();
      for_each(gpu{}, size, TALLY_LAMBDA((index_t i) {
        terms[i] = (i + 1) % apart == 0 ? from[i / apart] : -T{0};
      }));
      sum_into(gpu{}, total.data(), x);
      EXPECT_TRUE(same_bits(total.to_host()[0], true_sum(few))) << size;
      EXPECT_TRUE(same_bits(sum(gpu{}, x), true_sum(few))) << size;
    }
  }
}

TALLY_GPU_TEST(gpu_calls, bring_the_blocks_of_short_and_long_arrays_together) {
  check_the_meeting_of_blocks<float>();
  check_the_meeting_of_blocks<double>();
}

TALLY_GPU_TEST(gpu_calls, sum_short_arrays_on_many_streams_at_once) {
  constexpr index_t size = 1 << 20;
  const buffer x(gpu{}, std::vector(size, 0.5));
  const own_stream streams[24];
  buffer<double> totals(gpu{}, 96);
  for (index_t k = 0; k < totals.size(); ++k) {
    sum_into(streams[k % 24].on, totals.data() + k, span(x.data() + k, size - k));
  }
  for (const own_stream& stream : streams) synchronize(stream.on);
  index_t terms = size;
  for (const double total : totals.to_host()) EXPECT_EQ(2 * total, terms--);
}

TALLY_GPU_TEST(gpu_calls, take_extended_lambdas) {
  EXPECT_EQ(sum(gpu{}, 5, [] __host__ __device__(index_t i) { return i; }), 10);
  EXPECT_EQ(sum(gpu{}, 5, [] __device__(index_t i) -> index_t { return i; }), 10);
}

TALLY_GPU_TEST(gpu_calls, that_do_not_block_return_while_the_stream_is_held) {
  const own_stream stream;
  buffer<double> total(stream.on, 1);
  const auto one = TALLY_LAMBDA((index_t) { return 1.0; });
  const auto queue_work = [&] {
    for_each(stream.on, 10, one);
    sum_into(stream.on, total.data(), 100'000, one);
  };
  queue_work();  // loads the kernels

  {
    const stream_hold hold(stream.on);
    queue_work();
    EXPECT_EQ(cudaStreamQuery(stream.on.stream), cudaErrorNotReady);
  }
  EXPECT_EQ(total.to_host()[0], 100'000);
}

TALLY_GPU_TEST(gpu_calls, on_many_streams_keep_apart) {
  constexpr index_t size = 200'000;
  const own_stream streams[24];  // more than have scratch memory that stays with them
  buffer<double> totals(gpu{}, 64);
  for (int k = 0; k < 64; ++k) {
    sum_into(streams[k % 24].on, totals.data() + k, size, TALLY_LAMBDA((index_t) { return 1.0 * k; }));
  }
  for (const own_stream& stream : streams) synchronize(stream.on);
  int k = 0;
  for (const double total : totals.to_host()) EXPECT_EQ(total, size * k++);
}

TALLY_GPU_TEST(gpu_calls, report_an_overflow_on_its_own_stream) {
  const own_stream failing;
  const own_stream other;
  const buffer<std::int64_t> x(gpu{}, {INT64_MAX, 1});
  buffer<std::int64_t> total(gpu{}, 1);
  sum_into(failing.on, total.data(), x);
  ASSERT_CUDA(cudaDeviceSynchronize());
  EXPECT_EQ(sum(other.on, span(x.data(), 1)), INT64_MAX);
  synchronize(other.on);
  EXPECT_THAT([&] { synchronize(failing.on); }, fails_with(failure::overflow, "64 bits"));
  synchronize(failing.on);
}

TALLY_GPU_TEST(gpu_calls, replay_from_a_graph_beside_other_calls) {
  constexpr index_t size = 300'000;
  const own_stream captured;
  const own_stream replayed;
  buffer<double> terms(gpu{}, size);
  buffer<double> totals(gpu{}, 2);
  const auto x = terms.view();

  for (index_t graphs = 1; graphs <= 2; ++graphs) {
    ASSERT_CUDA(cudaStreamBeginCapture(captured.on.stream, cudaStreamCaptureModeGlobal));
    for_each(captured.on, size, TALLY_LAMBDA((index_t i) { x[i] += 1; }));
    sum_into(captured.on, totals.data(), terms);
    sum_into(captured.on, totals.data() + 1, size, TALLY_LAMBDA((index_t i) { return -x[i]; }));
    EXPECT_THAT([&] { return sum(captured.on, terms); },
                fails_with(failure::invalid_argument, "graph"));
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t runnable = nullptr;
    ASSERT_CUDA(cudaStreamEndCapture(captured.on.stream, &graph));
    ASSERT_CUDA(cudaGraphInstantiate(&runnable, graph, 0));
    ASSERT_CUDA(cudaGraphDestroy(graph));
    for (int replay = 0; replay < 10; ++replay) {
      ASSERT_CUDA(cudaGraphLaunch(runnable, replayed.on.stream));
      EXPECT_EQ(sum(captured.on, size, TALLY_LAMBDA((index_t) { return 0.5; })), size / 2);
    }
    synchronize(replayed.on);
    EXPECT_THAT(totals.to_host(), testing::ElementsAre(10 * graphs * size, -10 * graphs * size));
    ASSERT_CUDA(cudaGraphExecDestroy(runnable));
  }
}

// The GPU numbers its launches.
TALLY_GPU_TEST(gpu_calls, cut_a_long_call_into_several_launches) {
  const auto launch_number = [] __device__(index_t) -> std::uint64_t {
    std::uint64_t grid = 0;  // NOLINT(misc-const-correctness): the asm writes it
    asm("mov.u64 %0, %%gridid;" : "=l"(grid));
    return grid;
  };
  const auto [first, last] = reduce(gpu{}, 1e9, launch_number, minimum{}, maximum{});
  EXPECT_GE(last - first, 2U);
}

TALLY_GPU_TEST(gpu_calls, draw_the_words_of_curand) {
  const auto differs = [] __device__(index_t i) -> bool {
    curandStatePhilox4_32_10_t state;
    curand_init(99, static_cast<unsigned long long>(i), 0, &state);
    rng r(99, i);
    bool any_differs = false;
    for (int k = 0; k < 9; ++k) any_differs |= curand(&state) != r.bits();
    return any_differs;
  };
  EXPECT_EQ(count(gpu{}, {index_t{1} << 40, (index_t{1} << 40) + 1000}, differs), 0);
}

// The tests must load on a machine with no driver.
template <class Function>
Function* driver(const char* name) {
  return reinterpret_cast<Function*>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), name));
}

// These ruin or replace the context, so each runs in a process of its own.
class gpu_deaths : public needs_gpu {
 protected:
  gpu_deaths() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

TALLY_GPU_TEST(gpu_deaths, a_fault_in_a_kernel_is_reported_by_synchronize) {
  const span<int> nowhere(nullptr, 10);
  const auto write = TALLY_LAMBDA((index_t i) { nowhere[i] = 1; });
  const auto fault = [&] {
    for_each(gpu{}, 10, write);
    try {
      synchronize(gpu{});
    } catch (const exception& error) {
      std::cerr << error.what();
      std::_Exit(error.cause() == failure::gpu_error ? 3 : 4);
    }
  };
  EXPECT_EXIT(fault(), testing::ExitedWithCode(3), "illegal memory access.*tally::buffer");
}

TALLY_GPU_TEST(gpu_deaths, calls_leave_a_context_of_the_programs_own_current) {
  const auto sum_in_another_context = [] {
    const buffer<double> x(gpu{}, {1, 2});
    CUcontext own = nullptr;
    driver<CUresult(CUcontext*, unsigned, CUdevice)>("cuCtxCreate_v2")(&own, 0, 0);
    const double total = sum(gpu{}, x);
    CUcontext current = nullptr;
    driver<CUresult(CUcontext*)>("cuCtxGetCurrent")(&current);
    std::_Exit(total == 3 && own != nullptr && current == own ? 3 : 4);
  };
  EXPECT_EXIT(sum_in_another_context(), testing::ExitedWithCode(3), "");
}

TALLY_GPU_TEST(gpu_deaths, calls_work_after_a_reset) {
  const auto one = TALLY_LAMBDA((index_t) { return 1.0; });
  const auto sum_twice = [&] {
    const double before = sum(gpu{}, 100'000, one);
    const bool reset = cudaDeviceReset() == cudaSuccess;
    std::_Exit(reset && before + sum(gpu{}, 100'000, one) == 200'000 ? 3 : 4);
  };
  EXPECT_EXIT(sum_twice(), testing::ExitedWithCode(3), "");
}

}  // namespace
}  // namespace tally::test

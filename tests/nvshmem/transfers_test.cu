#include "nvshmem/places.cuh"

namespace tally::test {
namespace {

using testing::Each;
using testing::ElementsAre;

TALLY_TEST_FORMS(putmem);
TALLY_TEST_FORMS(getmem);
TALLY_TEST_FORMS(long_put_nbi);
TALLY_TEST_FORMS(long_get_nbi);
TALLY_TEST_FORMS(short_iput);
TALLY_TEST_FORMS(iget128);
TALLY_TEST_FORMS(long_put_signal);

class transfers : public testing::TestWithParam<place> {};
INSTANTIATE_TEST_SUITE_P(, transfers, testing::ValuesIn(places), testing::PrintToStringParamName());

// Each size and offset takes words of another width, and the last more than one message.
TEST_P(transfers, put_and_get_touch_exactly_their_bytes) {
  constexpr std::size_t size = 70'100;
  const symmetric<char> source(marks_of<char>(me(), size));
  for (const auto& [offset, bytes] :
       {std::pair<int, std::size_t>{0, 0}, {1, 7}, {2, 302}, {4, 4101}, {8, 24}, {16, 70'031}}) {
    const symmetric<char> put_to(size);
    const symmetric<char> got(size);
    call<putmem>(GetParam(), put_to.data() + offset, source.data(), bytes, next());
    call<getmem>(GetParam(), got.data() + offset, source.data(), bytes, previous());
    std::vector<char> expected(size);
    std::ranges::copy(marks_of<char>(previous(), bytes), expected.begin() + offset);
    EXPECT_TRUE(got.values() == expected) << bytes;
    nvshmem_barrier_all();
    EXPECT_TRUE(put_to.values() == expected) << bytes;
  }
}

TEST_P(transfers, that_need_not_block_are_complete_after_a_quiet) {
  constexpr std::size_t count = 3000;
  const symmetric<long> source(marks_of(me(), count));
  const symmetric<long> put_to(count);
  const symmetric<long> got(count);
  call<long_put_nbi>(GetParam(), put_to.data(), source.data(), count, next());
  call<long_get_nbi>(GetParam(), got.data(), source.data(), count, next());
  nvshmem_quiet();
  EXPECT_EQ(got.values(), marks_of(next(), count));
  nvshmem_sync_all();
  EXPECT_EQ(put_to.values(), marks_of(previous(), count));
}

TEST_P(transfers, strides_leave_the_gaps_alone) {
  constexpr std::size_t count = 2500;
  const symmetric<short> shorts(marks_of<short>(me(), 2 * count));
  const symmetric<long> longs(marks_of(me(), (6 * count) + 1));
  const symmetric<short> put_to(3 * count);
  const symmetric<long> got(4 * count);
  call<short_iput>(GetParam(), put_to.data(), shorts.data(), 3, 2, count, next());
  call<iget128>(GetParam(), got.data(), longs.data() + 1, 2, 3, count, previous());
  nvshmem_barrier_all();
  std::vector<short> expected_shorts(3 * count);
  std::vector<long> expected_longs(4 * count);
  const std::vector<long> theirs = marks_of(previous(), (6 * count) + 1);
  for (std::size_t k = 0; k < count; ++k) {
    expected_shorts[3 * k] = static_cast<short>(theirs[2 * k]);
    expected_longs[4 * k] = theirs[(6 * k) + 1];
    expected_longs[(4 * k) + 1] = theirs[(6 * k) + 2];
  }
  EXPECT_EQ(put_to.values(), expected_shorts);
  EXPECT_EQ(got.values(), expected_longs);
}

TEST_P(transfers, a_signal_follows_its_data) {
  constexpr std::size_t count = 20'000;
  const symmetric<long> source(marks_of(me(), count));
  for (const int op : {NVSHMEM_SIGNAL_SET, NVSHMEM_SIGNAL_ADD}) {
    const symmetric<long> dest(count);
    const symmetric<std::uint64_t> signal(std::vector<std::uint64_t>{5});
    call<long_put_signal>(GetParam(), dest.data(), source.data(), count, signal.data(),
                          std::uint64_t{7}, op, next());
    const std::uint64_t expected = op == NVSHMEM_SIGNAL_SET ? 7 : 12;
    nvshmemx_signal_wait_until_on_stream(signal.data(), NVSHMEM_CMP_GE, expected, nullptr);
    EXPECT_EQ(dest.values(), marks_of(previous(), count));
    EXPECT_EQ(nvshmem_signal_fetch(signal.data()), expected);
  }
}

TEST(host_transfers, take_ordinary_host_memory) {
  const symmetric<int> shared(6);
  const std::vector<int> mine = {me(), 10, 20};
  nvshmem_int_put(shared.data(), mine.data(), 1, next());
  nvshmem_int_iput(shared.data() + 2, mine.data() + 1, 2, 1, 2, next());
  nvshmem_barrier_all();
  std::vector<int> got(6, -1);
  nvshmem_int_iget(got.data(), shared.data(), 2, 2, 3, next());
  EXPECT_THAT(got, ElementsAre(me(), -1, 10, -1, 20, -1));
}

struct words_of_each_width {
  __host__ __device__ void operator()(char* bytes, int pe, long* out) const {
    nvshmem_char_p(bytes + 1, 3, pe);
    nvshmem_half_p(reinterpret_cast<half*>(bytes + 2), half(1.5F), pe);
    nvshmem_float_p(reinterpret_cast<float*>(bytes + 4), -2, pe);
    nvshmem_long_p(reinterpret_cast<long*>(bytes + 8), -5, pe);
    nvshmem_quiet();
    out[0] = nvshmem_uchar_g(reinterpret_cast<unsigned char*>(bytes + 1), pe);
    out[1] = nvshmem_short_g(reinterpret_cast<short*>(bytes + 2), pe);
    out[2] = static_cast<long>(nvshmem_float_g(reinterpret_cast<float*>(bytes + 4), pe));
    out[3] = nvshmem_long_g(reinterpret_cast<long*>(bytes + 8), pe);
    out[4] = nvshmem_uchar_g(reinterpret_cast<unsigned char*>(bytes), pe);
  }
};

TEST(words, p_and_g_have_every_width) {
  for (const place where : {place::host, place::thread}) {
    const symmetric<char> bytes(16);
    const results out(5);
    run<words_of_each_width>(where, bytes.data(), next(), out.data());
    EXPECT_THAT(out.values(), ElementsAre(3, 0x3E00, -2, -5, 0));
  }
}

TEST(words, on_a_stream_keep_its_order) {
  const symmetric<int> word;
  cudaStream_t stream = nullptr;
  EXPECT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  nvshmemx_int_p_on_stream(word.data(), me() + 1, next(), stream);
  nvshmemx_quiet_on_stream(stream);
  nvshmemx_int_wait_until_on_stream(word.data(), NVSHMEM_CMP_EQ, previous() + 1, stream);
  EXPECT_EQ(nvshmemx_int_g_on_stream(word.data(), me(), stream), previous() + 1);
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
}

struct each_atomic {
  __host__ __device__ void operator()(std::int32_t* small, long* large, int pe, long* out) const {
    nvshmem_int32_atomic_set(small, 12, pe);
    nvshmem_fence();
    out[0] = nvshmem_int32_atomic_fetch_and(small, 10, pe);
    out[1] = nvshmem_int32_atomic_fetch_or(small, 3, pe);
    out[2] = nvshmem_int32_atomic_fetch_xor(small, -1, pe);
    out[3] = nvshmem_int32_atomic_fetch_inc(small, pe);
    out[4] = nvshmem_int32_atomic_fetch(small, pe);
    out[5] = nvshmem_int32_atomic_fetch(small + 1, pe);
    out[6] = nvshmem_long_atomic_swap(large, 1L << 40, pe);
    out[7] = nvshmem_long_atomic_compare_swap(large, 1, 2, pe);
    out[8] = nvshmem_long_atomic_compare_swap(large, 1L << 40, -3, pe);
    out[9] = nvshmem_long_atomic_fetch_add(large, -4, pe);
    nvshmem_long_atomic_fetch_nbi(out + 10, large, pe);
    nvshmem_quiet();
  }
};

TEST(atomics, return_the_value_from_before) {
  for (const place where : {place::host, place::thread}) {
    const symmetric<std::int32_t> small(2);
    const symmetric<long> large;
    const results out(11);
    run<each_atomic>(where, small.data(), large.data(), next(), out.data());
    EXPECT_THAT(out.values(), ElementsAre(12, 8, 11, -12, -11, 0, 0, 1L << 40, 1L << 40, -3, -7));
  }
}

__global__ void draw_tickets(unsigned* counter, int* drawn) {
  nvshmem_int_atomic_inc(drawn + nvshmem_uint_atomic_fetch_inc(counter, 0), 0);
}

// There are more threads than the host has room for requests.
TEST(atomics, of_many_threads_and_pes_lose_nothing) {
  constexpr unsigned threads = 700;
  const symmetric<unsigned> counter;
  const symmetric<int> drawn(times_pes(threads));
  draw_tickets<<<2, threads / 2>>>(counter.data(), drawn.data());
  finish();
  nvshmem_barrier_all();
  EXPECT_THAT(drawn.values(), Each(me() == 0 ? 1 : 0));
}

struct each_test {
  __host__ __device__ void operator()(short* ivars, long* out) const {
    const int status[] = {0, 1, 0};
    const int none[] = {1, 1, 1};
    short values[] = {-2, 0, 8};
    std::size_t indices[3] = {};
    out[0] = nvshmem_short_test(ivars, NVSHMEM_CMP_LT, 0);
    out[1] = nvshmem_ushort_test(reinterpret_cast<unsigned short*>(ivars), NVSHMEM_CMP_LT, 9);
    out[2] = nvshmem_short_test_all(ivars, 3, nullptr, NVSHMEM_CMP_NE, 5);
    out[3] = nvshmem_short_test_all(ivars, 3, status, NVSHMEM_CMP_NE, 5);
    out[4] = static_cast<long>(nvshmem_short_wait_until_any(ivars, 3, status, NVSHMEM_CMP_GT, 0));
    out[5] = static_cast<long>(nvshmem_short_test_any(ivars, 3, nullptr, NVSHMEM_CMP_GT, 7));
    out[6] = static_cast<long>(nvshmem_short_wait_until_any(ivars, 3, none, NVSHMEM_CMP_EQ, 1));
    out[7] = static_cast<long>(
        nvshmem_short_wait_until_some_vector(ivars, 3, indices, nullptr, NVSHMEM_CMP_LE, values));
    out[8] = static_cast<long>(indices[1]);
    out[9] =
        static_cast<long>(nvshmem_short_test_some(ivars, 3, indices, status, NVSHMEM_CMP_EQ, 5));
  }
};

TEST(waits, compare_with_the_sign_and_obey_the_status) {
  const symmetric<short> ivars(std::vector<short>{-2, 5, 7});
  for (const place where : {place::host, place::thread}) {
    const results out(10);
    run<each_test>(where, ivars.data(), out.data());
    EXPECT_THAT(out.values(), ElementsAre(1, 0, 0, 1, 2, -1, -1, 2, 2, 0));
  }
}

struct pass_token {
  __host__ __device__ void operator()(std::uint64_t* token, int to, long* out) const {
    for (int lap = 0; lap < 3; ++lap) {
      const int turn = (lap * nvshmem_n_pes()) + nvshmem_my_pe();
      const auto wanted = static_cast<std::uint64_t>(turn);
      out[lap] = static_cast<long>(nvshmem_signal_wait_until(token, NVSHMEM_CMP_GE, wanted));
      nvshmemx_signal_op(token, wanted + 1, NVSHMEM_SIGNAL_SET, to);
    }
  }
};

TEST(waits, pass_a_token_round_the_pes) {
  for (const place where : {place::host, place::thread}) {
    const symmetric<std::uint64_t> token;
    const results out(3);
    run<pass_token>(where, token.data(), next(), out.data());
    EXPECT_THAT(out.values(), ElementsAre(me(), me() + pes(), me() + (2 * pes())));
  }
}

// No other kernel can start until this one has its signal.
__global__ void wait_everywhere(std::uint64_t* signal, int to) {
  if (threadIdx.x == 0 && blockIdx.x == 0) nvshmemx_signal_op(signal, 1, NVSHMEM_SIGNAL_ADD, to);
  if (threadIdx.x == 0) nvshmem_signal_wait_until(signal, NVSHMEM_CMP_EQ, 1);
  __syncthreads();
}

TEST(collective_launch, runs_a_grid_that_fills_the_gpu_and_refuses_a_larger) {
  const symmetric<std::uint64_t> signal;
  std::uint64_t* address = signal.data();
  int to = next();
  void* arguments[] = {static_cast<void*>(&address), &to};
  const auto* const kernel = reinterpret_cast<const void*>(wait_everywhere);
  int most = 0;
  EXPECT_EQ(nvshmemx_collective_launch_query_gridsize(kernel, 1024, arguments, 0, &most), 0);
  const auto blocks = static_cast<unsigned>(most);
  EXPECT_NE(nvshmemx_collective_launch(kernel, blocks + 1, 1024, arguments, 0, nullptr), 0);
  EXPECT_EQ(nvshmemx_collective_launch(kernel, blocks, 1024, arguments, 0, nullptr), 0);
  finish();
  EXPECT_THAT(signal.values(), ElementsAre(1));
}

}  // namespace
}  // namespace tally::test

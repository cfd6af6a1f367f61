// Makes each family of Intel SHMEM's calls, on any number of PEs: from the host, and if it is built
// with -fsycl, in kernels and on a queue too. It prints what fails, and how many checks passed.
#include <ishmem.h>
#include <ishmemx.h>

#include <algorithm>
#include <cstdio>
#include <vector>

namespace {

using numbers = std::vector<long>;
constexpr std::size_t room = 256;

int me() { return ishmem_my_pe(); }
int pes() { return ishmem_n_pes(); }
int next() { return (me() + 1) % pes(); }
int previous() { return (me() + pes() - 1) % pes(); }
long mark(int pe, long k) { return (100L * (pe + 1)) + k; }

// `source` starts with this PE's marks, and the others with zeros.
struct arrays {
  long* source;
  long* dest;
  std::uint64_t* signal;
  ishmem_team_t odd;
};

int passed = 0;

// `make` leaves its results in dest.
template <class Make>
void check(const char* name, const Make& make, numbers expected) {
  arrays all{static_cast<long*>(ishmem_malloc(room * sizeof(long))),
             static_cast<long*>(ishmem_calloc(room, sizeof(long))),
             static_cast<std::uint64_t*>(ishmem_calloc(1, sizeof(std::uint64_t))),
             ISHMEM_TEAM_INVALID};
  for (std::size_t k = 0; k < room; ++k) all.source[k] = mark(me(), static_cast<long>(k));
  ishmem_team_split_strided(ISHMEM_TEAM_WORLD, 1, 2, pes() / 2, nullptr, 0, &all.odd);
  make(all);
  ishmem_barrier_all();
  expected.resize(room);
  const auto wrong = std::mismatch(expected.begin(), expected.end(), all.dest);
  if (wrong.first == expected.end()) {
    ++passed;
  } else {
    std::printf("PE %d, %s: element %td is %ld, not %ld\n", me(), name, wrong.second - all.dest,
                *wrong.second, *wrong.first);
  }
  ishmem_team_destroy(all.odd);
  ishmem_free(all.signal);
  ishmem_free(all.dest);
  ishmem_free(all.source);
}

// The body runs on the host, and as a single task.
template <class Body>
void check_everywhere(const char* name, const numbers& expected, const Body& body) {
  check(name, body, expected);
#ifdef SYCL_LANGUAGE_VERSION
  check(name, [=](arrays all) { sycl::queue().single_task([=] { body(all); }).wait(); }, expected);
#endif
}

void transfers() {
  const int from = previous();
  check_everywhere(
      "put and get",
      {mark(from, 0), mark(from, 1), mark(next(), 5), mark(from, 7), -3, mark(next(), 9)},
      [](arrays all) {
        ishmem_long_put(all.dest, all.source, 2, next());
        ishmem_getmem_nbi(all.dest + 2, all.source + 5, sizeof(long), next());
        ishmem_put16_nbi(all.dest + 3, all.source + 7, 1, next());
        ishmem_p(all.dest + 4, -3L, next());
        all.dest[5] = ishmem_short_g(reinterpret_cast<short*>(all.source + 9), next());
        ishmem_quiet();
      });
  check_everywhere("strides",
                   {mark(from, 0), 0, mark(from, 3), mark(from, 0), mark(from, 1), 0, mark(from, 4),
                    mark(from, 5), mark(next(), 0), mark(next(), 2)},
                   [](arrays all) {
                     ishmem_iput(all.dest, all.source, 2, 3, 2, next());
                     ishmemx_long_ibput(all.dest + 3, all.source, 3, 4, 2, 2, next());
                     ishmem_iget64(all.dest + 8, all.source, 1, 2, 2, next());
                   });
  check_everywhere("signals", {mark(from, 0), 7, mark(from, 0), 7}, [](arrays all) {
    ishmemx_signal_set(all.signal, 3, next());
    ishmem_fence();
    ishmem_long_put_signal(all.dest, all.source, 1, all.signal, 4, ISHMEM_SIGNAL_ADD, next());
    all.dest[1] = static_cast<long>(ishmem_signal_wait_until(all.signal, ISHMEM_CMP_GT, 3));
    all.dest[2] = all.dest[0];
    all.dest[3] = static_cast<long>(ishmem_signal_fetch(all.signal));
  });
}

void atomics_and_waits() {
  check_everywhere("atomics", {mark(next(), 0), 12, 8, 11, -12, -11, 5, 15}, [](arrays all) {
    long* const word = all.source;
    all.dest[0] = ishmem_long_atomic_swap(word, 12, next());
    all.dest[1] = ishmem_int64_atomic_fetch_and(word, 10, next());
    all.dest[2] = ishmem_atomic_fetch_or(word, 3L, next());
    all.dest[3] = ishmem_atomic_fetch_xor(word, -1L, next());
    all.dest[4] = ishmem_long_atomic_fetch_inc(word, next());
    all.dest[5] = ishmem_long_atomic_compare_swap(word, -11, 5, next());
    ishmem_long_atomic_fetch_nbi(all.dest + 6, word, next());
    ishmem_quiet();
    auto* const real = reinterpret_cast<float*>(word + 1);
    ishmem_float_atomic_set(real, 1.5F, next());
    all.dest[7] = static_cast<long>(10 * ishmem_float_atomic_fetch(real, next()));
  });
  check_everywhere("waits", {1, 0, 1, 2, -1, 2, 2}, [](arrays all) {
    const int status[] = {0, 1, 0};
    const long first = mark(me(), 0);
    const long values[] = {first, 0, first + 2};
    std::size_t indices[3] = {};
    ishmem_long_atomic_set(all.source + 3, -1, next());
    ishmem_wait_until(all.source + 3, ISHMEM_CMP_LT, 0L);
    all.dest[0] = ishmem_long_test(all.source, ISHMEM_CMP_GE, first);
    all.dest[1] = ishmem_long_test_all_vector(all.source, 3, nullptr, ISHMEM_CMP_EQ, values);
    all.dest[2] = ishmem_long_test_all_vector(all.source, 3, status, ISHMEM_CMP_EQ, values);
    all.dest[3] =
        static_cast<long>(ishmem_wait_until_any(all.source, 3, status, ISHMEM_CMP_NE, first));
    all.dest[4] = static_cast<long>(ishmem_long_test_any(all.source, 3, nullptr, ISHMEM_CMP_LT, 0));
    all.dest[5] = static_cast<long>(
        ishmem_long_wait_until_some(all.source, 3, indices, nullptr, ISHMEM_CMP_GT, first));
    all.dest[6] = static_cast<long>(indices[1]);
  });
}

long sum_below(int pe, long k) { return (50L * pe * (pe + 1)) + (k * pe); }

void collectives() {
  numbers gathered;
  numbers ragged;
  numbers transposed;
  for (int pe = 0; pe < pes(); ++pe) {
    gathered.insert(gathered.end(), {mark(pe, 0), mark(pe, 1)});
    for (int k = 0; k < pe; ++k) ragged.push_back(mark(pe, k));
    transposed.push_back(mark(pe, me()));
  }
  check_everywhere("fcollect", gathered,
                   [](arrays all) { ishmem_long_fcollect(all.dest, all.source, 2); });
  check_everywhere("collect", ragged, [](arrays all) {
    ishmem_collect(ISHMEM_TEAM_WORLD, all.dest, all.source, static_cast<std::size_t>(me()));
  });
  check_everywhere("alltoall", transposed,
                   [](arrays all) { ishmem_alltoallmem(all.dest, all.source, sizeof(long)); });
  check_everywhere("reductions and scans",
                   {mark(pes() - 1, 0), sum_below(pes(), 1), mark(0, 2), sum_below(me() + 1, 3),
                    sum_below(me(), 4)},
                   [](arrays all) {
                     ishmem_long_broadcast(all.dest, all.source, 1, pes() - 1);
                     ishmem_long_sum_reduce(all.source + 1, all.source + 1, 1);
                     all.dest[1] = all.source[1];
                     ishmem_min_reduce(all.dest + 2, all.source + 2, 1);
                     ishmem_sum_inscan(all.dest + 3, all.source + 3, 1);
                     ishmem_long_sum_exscan(all.source + 4, all.source + 4, 200);
                     all.dest[4] = all.source[4];
                   });
  // Added in turn, 2^53 would swallow every 1.
  check_everywhere("exact sums", {pes() > 1 ? pes() - 2 : 1L << 53}, [](arrays all) {
    auto* const term = reinterpret_cast<double*>(all.signal);
    *term = me() == pes() - 1 ? -0x1p53 : 1;
    if (me() == 0) *term = 0x1p53;
    ishmem_double_sum_reduce(term, term, 1);
    all.dest[0] = static_cast<long>(*term);
  });
  const numbers of_odd = {me() / 2, pes() / 2, 1, mark(1, 0), 1};
  check_everywhere("teams", me() % 2 == 1 ? of_odd : numbers{-1, -1, -1, 0, 1}, [](arrays all) {
    all.dest[0] = ishmem_team_my_pe(all.odd);
    all.dest[1] = ishmem_team_n_pes(all.odd);
    all.dest[2] = ishmem_team_translate_pe(all.odd, 0, ISHMEM_TEAM_WORLD);
    if (all.odd != ISHMEM_TEAM_INVALID) ishmem_broadcast(all.odd, all.dest + 3, all.source, 1, 0);
    const bool is_near =
        ishmem_team_translate_pe(ISHMEM_TEAM_WORLD, next(), ISHMEMX_TEAM_NODE) >= 0;
    const auto* const there = static_cast<const long*>(ishmem_ptr(all.source, next()));
    all.dest[4] = static_cast<long>(there == nullptr ? !is_near : *there == mark(next(), 0));
  });
}

#ifdef SYCL_LANGUAGE_VERSION
void by_many_work_items() {
  const numbers once(room, me() == 0 ? pes() : 0);
  check(
      "parallel_for",
      [](arrays all) {
        sycl::queue()
            .parallel_for(sycl::range<1>(room * static_cast<std::size_t>(pes())),
                          [=](sycl::id<1> /*k*/) {
                            // The query goes through the host, for many work-items at once.
                            const std::uint64_t ticket =
                                ishmem_atomic_fetch_inc(all.signal, next());
                            if (ishmem_team_n_pes(ISHMEM_TEAM_WORLD) > 0 && ticket < room) {
                              ishmem_long_atomic_inc(all.dest + ticket, 0);
                            }
                          })
            .wait();
      },
      once);
  const int from = previous();
  check("work-groups",
        [](arrays all) {
          sycl::queue()
              .parallel_for(
                  sycl::nd_range<2>({4, 8}, {4, 8}),
                  [=](sycl::nd_item<2> item) {
                    const auto group = item.get_group();
                    ishmemx_put_signal_work_group(all.dest, all.source, 2, all.signal, 1,
                                                  ISHMEM_SIGNAL_ADD, next(), group);
                    const auto seen =
                        ishmemx_signal_wait_until_work_group(all.signal, ISHMEM_CMP_NE, 0, group);
                    ishmem_long_atomic_add(all.dest + 2, static_cast<long>(seen), me());
                    ishmemx_long_sum_reduce_work_group(all.dest + 3, all.source, 1, group);
                    ishmemx_barrier_all_work_group(group);
                    if (item.get_sub_group().get_group_linear_id() == 0) {
                      ishmemx_long_get_work_group(all.dest + 4, all.source, 1, previous(),
                                                  item.get_sub_group());
                    }
                  })
              .wait();
        },
        {mark(from, 0), mark(from, 1), 32, sum_below(pes(), 0), mark(from, 0)});
}

// As on a GPU, the first waits for what the others of its sub-group do.
void in_step() {
  check("work-items in step",
        [](arrays all) {
          sycl::queue()
              .parallel_for(sycl::nd_range<1>(3, 3),
                            [=](sycl::nd_item<1> item) {
                              ishmem_long_atomic_inc(all.dest, next());
                              if (item.get_group().leader())
                                ishmem_long_wait_until(all.dest, ISHMEM_CMP_EQ, 3);
                            })
              .wait();
        },
        {3});
}

void on_queues() {
  check("queues",
        [](arrays all) {
          const sycl::queue waiting;
          sycl::queue sending;
          int status = -1;
          std::uint64_t seen = 0;
          const sycl::event arrived =
              ishmemx_signal_wait_until_on_queue(all.signal, ISHMEM_CMP_EQ, 5, &seen, waiting);
          const sycl::event filled = sending.fill(all.source, 9L, 2);
          ishmemx_long_put_signal_on_queue(all.dest, all.source, 1, all.signal, 5,
                                           ISHMEM_SIGNAL_SET, next(), sending, {filled});
          ishmemx_sum_reduce_on_queue(all.dest + 1, all.dest, 1, &status, sending, {arrived});
          ishmemx_barrier_all_on_queue(sending).wait();
          all.dest[2] = status + static_cast<long>(seen);
        },
        {9, 9L * pes(), 5});
}
#endif

}  // namespace

int main() {
  ishmem_init();
  transfers();
  atomics_and_waits();
  collectives();
#ifdef SYCL_LANGUAGE_VERSION
  by_many_work_items();
  in_step();
  on_queues();
#endif
  std::printf("%d checks passed\n", passed);
  ishmem_finalize();
}

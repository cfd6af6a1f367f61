// Each PE's kernel puts numbers to the next PE, and another kernel checks what came.
#include <ishmem.h>
#include <ishmemx.h>

#include <cstdio>

int main() {
  constexpr int count = 100;
  ishmem_init();
  sycl::queue queue;
  auto* const outbox = static_cast<int*>(ishmem_malloc(count * sizeof(int)));
  auto* const inbox = static_cast<int*>(ishmem_malloc(count * sizeof(int)));
  int* const right = sycl::malloc_shared<int>(1, queue);

  queue
      .parallel_for(sycl::nd_range<1>(count, count),
                    [=](sycl::nd_item<1> item) {
                      const int pe = ishmem_my_pe();
                      const int k = static_cast<int>(item.get_local_id(0));
                      outbox[k] = (pe * count) + k;
                      ishmemx_int_put_work_group(inbox, outbox, count, (pe + 1) % ishmem_n_pes(),
                                                 item.get_group());
                    })
      .wait();
  ishmem_barrier_all();
  queue
      .single_task([=] {
        const int previous = (ishmem_my_pe() + ishmem_n_pes() - 1) % ishmem_n_pes();
        *right = 0;
        for (int k = 0; k < count; ++k) *right += inbox[k] == (previous * count) + k ? 1 : 0;
      })
      .wait();

  std::printf("PE %d has %d of %d right, from PE %d\n", ishmem_my_pe(), *right, count,
              ishmem_int_g(inbox, ishmem_my_pe()) / count);
  sycl::free(right, queue);
  ishmem_free(inbox);
  ishmem_free(outbox);
  ishmem_finalize();
}

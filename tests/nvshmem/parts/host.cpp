// The host's half of a program. With an argument, it loads its kernels from that library.
#include <dlfcn.h>
#include <nvshmem.h>
#include <nvshmemx.h>

extern "C" __attribute__((weak)) void put_own_number(int* word);

int main(int argc, char** argv) {
  nvshmem_init();
  if (cudaSetDevice(nvshmem_my_pe()) != cudaSuccess) return 2;
  int* const word = static_cast<int*>(nvshmem_malloc(sizeof(int)));
  auto* put = put_own_number;
  if (argc > 1)
    put = reinterpret_cast<decltype(put)>(dlsym(dlopen(argv[1], RTLD_NOW), "put_own_number"));
  put(word);
  nvshmemx_barrier_all_on_stream(nullptr);
  printf("%d\n", nvshmemx_int_g_on_stream(word, nvshmem_my_pe(), nullptr));
  nvshmem_finalize();
}

// Jobs that go wrong, each in the way that the argument names: on the host, or with -fsycl, in a
// kernel. ishmem_test.py runs them.
#include <ishmemx.h>
#include <shmem.h>

#include <cstdlib>
#include <string>

namespace {

template <class Body>
void run(const Body& body) {
#ifdef SYCL_LANGUAGE_VERSION
  sycl::queue().single_task(body).wait();
#else
  body();
#endif
}

// No test machine has a SYCL GPU.
struct graphics_card {
  [[nodiscard]] static bool is_cpu() { return false; }
};

int global = 0;

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::string scene = argv[1];
  if (scene == "early") run([] { ishmem_my_pe(); });
  ishmemx_attr_t attributes;
  if (scene == "openshmem") attributes.runtime = ISHMEMX_RUNTIME_OPENSHMEM;
  ishmemx_init_attr(&attributes);
  int* const word = static_cast<int*>(ishmem_calloc(1, sizeof(int)));
  int* const outside = &global;
  const bool is_first = ishmem_my_pe() == 0;
  if (scene == "pe" && !is_first) run([=] { ishmem_int_p(word, 1, 2); });
  if (scene == "address" && !is_first) run([=] { ishmem_int_put(outside, word, 1, 0); });
  if (scene == "team") run([] { ishmem_team_sync(9); });
  if ((scene == "exit" || scene == "polled") && is_first) return 0;
  if (scene == "exit") run([=] { ishmem_int_wait_until(word, ISHMEM_CMP_EQ, 1); });
  if (scene == "polled")
    run([=] {
      while (ishmem_int_test(word, ISHMEM_CMP_EQ, 1) == 0) {
      }
    });
  if (scene == "openshmem") shmem_int_p(&global, 1, 0);
  if (scene == "full" && ishmem_malloc(2 << 20) != nullptr) return 2;
  if (scene == "device") tally_shmem::intel::require_cpu("ishmem_init", graphics_card(), "Card");
  ishmem_finalize();
  if (scene == "late") run([=] { ishmem_int_p(word, 1, 0); });
}

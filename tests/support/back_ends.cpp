#include "support/back_ends.hpp"

#include <cstdlib>

namespace tally::test {

std::vector<back_end> back_ends() {
  std::vector<back_end> all;
  for (const std::string& unit : vector_units()) all.push_back({unit, cpu{.threads = 1}, unit});
  all.push_back({"threads_7", cpu{.threads = 7}, vector_units().front()});
  all.push_back({"gpu", gpu{}, vector_units().front()});
  return all;
}

void needs_gpu::SetUp() {
  if (!gpus().empty()) return;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets the environment
  ASSERT_EQ(std::getenv("TALLY_TEST_REQUIRE_GPU"), nullptr) << why_no_gpu();
  GTEST_SKIP() << "no GPU: " << why_no_gpu();
}

void on_each_back_end::SetUp() {
  use_vector_unit(GetParam().vector_unit);
  if (GetParam().on.is_gpu()) needs_gpu::SetUp();
}

void on_each_back_end::TearDown() { use_vector_unit(vector_units().front()); }

}  // namespace tally::test

#include <array>
#include <span>

#include "support/back_ends.hpp"

namespace tally::test {
namespace {

using testing::Each;
using testing::ElementsAre;

TALLY_TEST_SUITE(buffers);

static_assert(!std::is_copy_constructible_v<buffer<int>>);
static_assert(std::is_nothrow_move_constructible_v<buffer<int>>);
static_assert(std::is_convertible_v<span<int>, span<const int>>);
static_assert(!std::is_convertible_v<span<const int>, span<int>>);
static_assert(std::is_constructible_v<std::span<const int>, span<int>>);

TALLY_TEST(buffers, start_as_zeros) {
  const buffer<double> x(on, 1000);
  EXPECT_EQ(x.size(), 1000);
  EXPECT_THAT(x.to_host(), testing::AllOf(testing::SizeIs(1000), Each(0.0)));
}

TALLY_TEST(buffers, copy_any_array) {
  EXPECT_THAT(buffer(on, std::vector{1.5F, 2.5F}).to_host(), ElementsAre(1.5F, 2.5F));
  EXPECT_THAT(buffer(on, std::array{true, false}).to_host(), ElementsAre(true, false));
  const buffer<int> x(on, {3, 4, 5});
  EXPECT_THAT(buffer(on, x.view()).to_host(), ElementsAre(3, 4, 5));
}

TALLY_TEST(buffers, may_be_empty) {
  EXPECT_TRUE(buffer<int>(on, 0).to_host().empty());
  EXPECT_TRUE(buffer<int>(on, std::vector<int>{}).to_host().empty());
}

TALLY_TEST(buffers, move_without_copying) {
  buffer<int> x(on, {1, 2});
  const int* address = x.data();
  buffer<int> y(on, 7);
  y = std::move(x);
  EXPECT_EQ(y.data(), address);
  EXPECT_THAT(y.to_host(), ElementsAre(1, 2));
}

TALLY_TEST(buffers, keep_a_wide_alignment) {
  struct alignas(256) wide {
    char byte;
  };
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(buffer<wide>(on, 3).data()) % 256, 0U);
}

TALLY_TEST(buffers, refuse_bad_arguments) {
  EXPECT_THAT([&] { buffer<int>(on, 2.5); }, fails_with(failure::invalid_argument, "2.5"));
  EXPECT_THAT([&] { buffer(on, span<int>(nullptr, 5)); },
              fails_with(failure::invalid_argument, "null"));
  EXPECT_THAT([&] { buffer<int>(on, -3); }, fails_with(failure::invalid_argument, "-3"));
}

TALLY_TEST(buffers, report_running_out_of_memory_and_carry_on) {
  EXPECT_THAT([&] { buffer<char>(on, index_t{1} << 60); },
              fails_with(failure::out_of_memory, "1152921504606846976 bytes"));
  EXPECT_THAT([&] { buffer<double>(on, index_t{1} << 62); },
              fails_with(failure::out_of_memory, "out of memory"));
  EXPECT_EQ(sum(on, buffer<int>(on, {1, 2})), 3);
}

}  // namespace
}  // namespace tally::test

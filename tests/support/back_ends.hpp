// Runs one test body on every instruction set that the machine has, on several thread counts, and
// on the GPU.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <tally/tally.hpp>
#include <vector>

namespace tally::test {

struct back_end {
  std::string name;
  any on;
  std::string vector_unit;

  friend std::ostream& operator<<(std::ostream& out, const back_end& b) { return out << b.name; }
};

std::vector<back_end> back_ends();

// Skips, unless TALLY_TEST_REQUIRE_GPU is set, which makes a missing GPU a failure.
class needs_gpu : public testing::Test {
 protected:
  void SetUp() override;
};

// NOLINTNEXTLINE(misc-multiple-inheritance): how GoogleTest gives a fixture parameters
class on_each_back_end : public needs_gpu, public testing::WithParamInterface<back_end> {
 protected:
  void SetUp() override;
  void TearDown() override;
};

// Matches a callable that throws a tally::exception with this cause, on one line, with this text.
inline auto fails_with(failure cause, const std::string& text) {
  using namespace testing;
  return Throws<exception>(
      AllOf(Property(&exception::cause, cause),
            Property(&exception::what, AllOf(HasSubstr(text), Not(HasSubstr("\n"))))));
}

}  // namespace tally::test

// The body is a free function, since nvcc allows no device lambda in GoogleTest's private member.
#define TALLY_TEST(suite, name)                          \
  static void suite##_##name(tally::any on);             \
  TEST_P(suite, name) { suite##_##name(GetParam().on); } \
  static void suite##_##name(tally::any on)

#define TALLY_TEST_SUITE(suite)                                                    \
  class suite : public tally::test::on_each_back_end {};                           \
  INSTANTIATE_TEST_SUITE_P(on, suite, testing::ValuesIn(tally::test::back_ends()), \
                           testing::PrintToStringParamName())

#define TALLY_GPU_TEST(suite, name)         \
  static void suite##_##name();             \
  TEST_F(suite, name) { suite##_##name(); } \
  static void suite##_##name()

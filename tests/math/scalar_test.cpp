// The bits of scalar calls, and the overloads.
#include <gtest/gtest.h>

#include <bit>
#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <type_traits>

#include "math/cases.hpp"
#include "math/functions.hpp"
#include "support/oracle.hpp"

namespace tally::test {
namespace {

// FNV-1a, over whole words and with the high bits folded down.
std::uint64_t hash_of(const std::vector<double>& values) {
  std::uint64_t hash = 0xCBF29CE484222325U;
  for (const double v : values) {
    hash = (hash ^ std::bit_cast<std::uint64_t>(v)) * 0x100000001B3U;
    hash ^= hash >> 32;
  }
  return hash;
}

// Users' results depend on these bits. accuracy_test.cpp checks the same values against MPFR.
TEST(math_bits, never_change) {
  const std::map<std::string, std::uint64_t> pinned = {
      {"exp", 0xD940D165673094F7U},  {"expm1", 0x5A33BE087F978807U},
      {"log", 0xE8294F8D99B0EF3FU},  {"log1p", 0x2BA07AE41ECEE5A7U},
      {"pow", 0x4CF14E3909912331U},  {"sin", 0xFEF3B6D6BD66B3CAU},
      {"cos", 0x483BAF3CEEB8C2C6U},  {"tan", 0xDD8F158A81DF95E7U},
      {"asin", 0x0030B973A6F199B1U}, {"acos", 0xC5DBA4205BBAC571U},
      {"atan", 0xD7502199226D637CU}, {"atan2", 0xC4660CFBC5CC4AC1U},
      {"sinh", 0x6526854E9FB719B7U}, {"cosh", 0x9142B9E2F0813EF1U},
      {"tanh", 0x93EAB733C014ECA9U}, {"erf", 0xE9BCE297AC140EA0U},
      {"erfc", 0x23CF65C457DCBFCBU}, {"sqrt", 0x90233DA09146D8AEU}};
  for_each_function([&](const char* name, auto /*f*/) {
    const std::uint64_t hash = hash_of(scalar_results(name, arguments_for(name)));
    EXPECT_EQ(hash, pinned.at(name)) << name << " has the hash 0x" << std::hex << hash;
  });
}

static_assert(std::is_same_v<decltype(math::exp(2.0F)), float>);
static_assert(std::is_same_v<decltype(math::exp(2)), double>);
static_assert(std::is_same_v<decltype(math::pow(1.0F, 1.0F)), float>);
static_assert(std::is_same_v<decltype(math::pow(1.0F, 2)), double>);
static_assert(std::is_same_v<decltype(math::atan2(1.0F, 1.0)), double>);
static_assert(std::is_same_v<decltype(math::fma(1.0F, 1.0F, 1)), double>);
static_assert(std::is_same_v<decltype(math::abs(index_t{1})), index_t>);

TEST(math_types, floats_get_the_rounded_double_result) {
  EXPECT_TRUE(same_bits(math::exp(2.0F), 7.38905609893065F));
  EXPECT_TRUE(same_bits(math::exp(-103.0F), std::numeric_limits<float>::denorm_min()));
  EXPECT_TRUE(same_bits(math::exp(89.0F), std::numeric_limits<float>::infinity()));
  EXPECT_TRUE(same_bits(math::log(-1.0F), std::numeric_limits<float>::quiet_NaN()));
  EXPECT_TRUE(same_bits(math::sin(-0.0F), -0.0F));
  EXPECT_TRUE(same_bits(math::pow(1.5F, 2.0F), 2.25F));
}

TEST(math_types, integers_are_converted_to_double) {
  EXPECT_TRUE(same_bits(math::sqrt(index_t{49}), 7.0));
  EXPECT_TRUE(same_bits(math::sin(3U), math::sin(3.0)));
  EXPECT_TRUE(same_bits(math::atan2(1, -2.0F), math::atan2(1.0, -2.0)));
}

TEST(math_abs, clears_the_sign_and_keeps_integers_whole) {
  constexpr index_t most = std::numeric_limits<index_t>::max();
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  EXPECT_TRUE(same_bits(math::abs(-0.0), 0.0));
  EXPECT_TRUE(same_bits(math::abs(-2.5F), 2.5F));
  EXPECT_TRUE(same_bits(math::abs(std::bit_cast<double>(~std::uint64_t{0})), nan));
  EXPECT_EQ(math::abs(-most), most);
  EXPECT_EQ(math::abs(-most - 1), -most - 1);
  EXPECT_EQ(math::abs(~0U), ~0U);
}

TEST(math_fma, rounds_once) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  EXPECT_TRUE(same_bits(math::fma(1 + 0x1p-30, 1 - 0x1p-30, -1), -0x1p-60));
  EXPECT_TRUE(same_bits(math::fma(infinity, 0, 1), std::numeric_limits<double>::quiet_NaN()));
  // The product is a tie between two floats, which the last term breaks and a double would not.
  EXPECT_TRUE(same_bits(math::fma(1 + 0x1p-12F, 1 + 0x1p-12F, 0x1p-100F), 1 + 0x1p-11F + 0x1p-23F));
}

}  // namespace
}  // namespace tally::test

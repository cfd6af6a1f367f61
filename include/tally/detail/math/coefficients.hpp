// The output of scripts/math_coefficients.py. Change that, and not this.
#pragma once

#include <tally/detail/core/polynomial.hpp>

// clang-format off
// NOLINTBEGIN(modernize-use-std-numbers): NVRTC has no <numbers>
namespace tally::detail::elementary {

// Each is the nearest double.
inline constexpr double log2_e = 0x1.71547652b82fep+0;
inline constexpr double two_over_pi = 0x1.45f306dc9c883p-1;

// log 2.
inline constexpr double log_two_high = 0x1.62e42fefa39efp-1;
inline constexpr double log_two_low = 0x1.abc9e3b39803fp-56;

// log 2, whose first piece times an exponent is exact.
inline constexpr double short_log_two_high = 0x1.62e42fefa3800p-1;
inline constexpr double short_log_two_low = 0x1.ef35793c76730p-45;

// 1/12.
inline constexpr double twelfth_high = 0x1.5555555555555p-4;
inline constexpr double twelfth_low = 0x1.5555555555555p-58;

// pi/2.
inline constexpr double half_pi_high = 0x1.921fb54442d18p+0;
inline constexpr double half_pi_low = 0x1.1a62633145c07p-54;

// What half_pi_high leaves of pi/2. The first piece times 20 bits is exact.
inline constexpr double half_pi_rest_high = 0x1.1a62633100000p-54;
inline constexpr double half_pi_rest_low = 0x1.1701b839a2520p-88;

// exp r = 1 + r + r^2 p(r), within 2^-57.8, for p on [-0.3466, 0.3466].
TALLY_DETAIL_INLINE double exp_tail(double x, double square) {
  const double even = polynomial(square,
      0x1.555555555550fp-3, 0x1.1111111122b4fp-7, 0x1.a01a0144954e2p-13,
      0x1.71deec6e2e7fbp-19, 0x1.add75c3ccd658p-26);
  const double odd = polynomial(square,
      0x1.55555555502a2p-5, 0x1.6c16c1852b5b9p-10, 0x1.a01997c871c33p-16,
      0x1.28af407b9b09fp-22);
  return polynomial(x,
      0x1.000000000000bp-1, fused(odd, x, even));
}

// sinh r = r + r^3 p(r^2), within 2^-61.7, for p on [0, 0.1201].
TALLY_DETAIL_INLINE double sinh_tail(double x) {
  return polynomial(x,
      0x1.5555555555559p-3, 0x1.111111110f650p-7, 0x1.a01a01b00604ap-13,
      0x1.71ddf808fc868p-19, 0x1.af5f3664b4400p-26);
}

// cosh r = 1 + r^2 p(r^2), within 2^-70.0, for p on [0, 0.1201].
TALLY_DETAIL_INLINE double cosh_tail(double x) {
  return polynomial(x,
      0x1.0000000000000p-1, 0x1.5555555555558p-5, 0x1.6c16c16c1500ap-10,
      0x1.a01a01ad7767ap-16, 0x1.27e4cc2664c4ep-22, 0x1.1f8bb59ab222ap-29);
}

// 2 atanh(u/2) = u + u^3 p(u^2), within 2^-59.4, for p on [0, 0.1178].
TALLY_DETAIL_INLINE double log_tail(double x, double square) {
  const double even = polynomial(square,
      0x1.999999997f704p-7, 0x1.c71c51d110e79p-12, 0x1.39a0c13b0a576p-16);
  const double odd = polynomial(square,
      0x1.2492494240384p-9, 0x1.7466495bb3f12p-14, 0x1.2f0e9f9a4661ep-18);
  return polynomial(x,
      0x1.5555555555594p-4, fused(odd, x, even));
}

// 2 atanh(u/2) = u + u^3/12 + u^5 p(u^2), within 2^-73.2, for p on [0, 0.1178].
TALLY_DETAIL_INLINE double long_log_tail(double x, double square) {
  const double even = polynomial(square,
      0x1.2492492493150p-9, 0x1.745d183df299ap-14, 0x1.1121132e69badp-18,
      0x1.eb77276c70aefp-23);
  const double odd = polynomial(square,
      0x1.c71c71c5643f4p-12, 0x1.3b135ffcec51ep-16, 0x1.de2606d2d7fa5p-21);
  return polynomial(x,
      0x1.9999999999995p-7, fused(odd, x, even));
}

// sin r = r + r^3 p(r^2), within 2^-57.9, for p on [0, 0.617].
TALLY_DETAIL_INLINE double sin_tail(double x) {
  return polynomial(x,
      -0x1.5555555555548p-3, 0x1.111111110f77cp-7, -0x1.a01a019bf7b7ap-13,
      0x1.71de356491acbp-19, -0x1.ae5e590de3487p-26, 0x1.5d8f9380c52e9p-33);
}

// cos r = 1 - r^2/2 + r^4 p(r^2), within 2^-64.1, for p on [0, 0.617].
TALLY_DETAIL_INLINE double cos_tail(double x) {
  return polynomial(x,
      0x1.555555555554bp-5, -0x1.6c16c16c1504ap-10, 0x1.a01a019c974b8p-16,
      -0x1.27e4f7f8c01f8p-22, 0x1.1ee9e13bdbf9ap-29, -0x1.8fa97fffb3dcap-37);
}

// asin t = t + t^3 p(t^2), within 2^-59.8, for p on [0, 0.25].
TALLY_DETAIL_INLINE double asin_tail(double x, double square) {
  const double even = polynomial(square,
      0x1.333333332e1d7p-4, 0x1.f1c71a9a612bcp-6, 0x1.1c49fd309612cp-6,
      0x1.759020e3f57d1p-7, 0x1.e995aa7ea282cp-9, -0x1.5667f5d274d99p-6);
  const double odd = polynomial(square,
      0x1.6db6db72067c3p-5, 0x1.6e8bde357e3ffp-6, 0x1.ca1e4bde65f16p-7,
      0x1.60fff6c6f49f2p-7, 0x1.627f8e45fcf05p-6, 0x1.0ac783d4e1577p-5);
  return polynomial(x,
      0x1.5555555555577p-3, fused(odd, x, even));
}

// atan t = t + t^3 p(t^2), within 2^-61.8, for p on [0, 0.25].
TALLY_DETAIL_INLINE double atan_tail(double x, double square) {
  const double even = polynomial(square,
      0x1.9999999998f3cp-3, 0x1.c71c71a867d41p-4, 0x1.3b135ca9d2b7dp-4,
      0x1.e18034692367fp-5, 0x1.77cabeddc1cedp-5, 0x1.8274c05e3bb66p-6);
  const double odd = polynomial(square,
      -0x1.249249244b8e9p-3, -0x1.745d134ffdc95p-4, -0x1.110c44c1017c5p-4,
      -0x1.ac64d4d4bea2fp-5, -0x1.2fab150dfefdbp-5, -0x1.10cbb544d2e9fp-7);
  return polynomial(x,
      -0x1.5555555555551p-2, fused(odd, x, even));
}

// erf x = x + x p(x^2), within 2^-56.2, for p on [0, 1].
TALLY_DETAIL_INLINE double erf_tail(double x, double square) {
  const double even = polynomial(square,
      -0x1.b82ce312abefep-6, -0x1.c02db49afb8cbp-11, -0x1.f4d3335ad34d6p-17,
      -0x1.5f9810fc0cc3fp-23, -0x1.4675d488fef9fp-30);
  const double odd = polynomial(square,
      0x1.565bcd1298e84p-8, 0x1.f9a335368c5f6p-14, 0x1.b9ee92f3c5200p-20,
      0x1.fc77ba102e001p-27, 0x1.296e609a1cbd9p-34);
  return polynomial(x,
      0x1.06eba8214db69p-3, -0x1.812746b0379fdp-2, 0x1.ce2f21a04362dp-4, fused(odd, x, even));
}

// (1 + 2x) exp(x^2) erfc x = 1 + p((x - 4) / (x + 4)), within 2^-56.6, for p on [-0.778, 0.75].
TALLY_DETAIL_INLINE double erfc_tail(double x, double square) {
  const double even = polynomial(square,
      -0x1.9ddb23c3e8b8ap-4, -0x1.0fb06dfe5c06bp-4, -0x1.0962387fd445fp-6,
      -0x1.8d4a9ff61bd59p-11, 0x1.3be0c1c728b9bp-13, -0x1.78a0f4f2533b6p-17,
      0x1.4130328c93c97p-22, 0x1.213d7659a8102p-24, -0x1.a78726a2734f3p-27);
  const double odd = polynomial(square,
      0x1.7fee004e112fep-4, 0x1.3079edf69f527p-5, 0x1.49c672821cf98p-8,
      -0x1.a1df2719d54cap-13, -0x1.995851b87e88dp-16, 0x1.7f155b1ab8d9fp-18,
      -0x1.b96e81c135fb1p-21, 0x1.c4e065df7af74p-24, -0x1.657a7be4203fap-27);
  return polynomial(x,
      0x1.dd2c8b74febf6p-3, -0x1.1df1ad154a28fp-3, 0x1.f7f5df66fd8aep-7,
      0x1.16ecefcfa542dp-4, fused(odd, x, even));
}

// The four pieces from 4 r on sum to 2^(32 r - 51) 2/pi, modulo 4. They have a type of
// their own, since Clang vectorizes only if it sees that no store can change them.
TALLY_DETAIL_INLINE double piece_of_two_over_pi(std::uint64_t index) {
  enum class w : std::uint64_t {};
  static constexpr w pieces[] = {
    w{0x401fffffffffffff}, w{0x3cd517cc1b727221}, w{0xb975ac07b1505c16}, w{0x361a6ee06db14acd},
    w{0x40100000517cc1b6}, w{0x3cd27220a94fe13b}, w{0xb9705c1596447e49}, w{0xb60d6a66c3bc6fbe},
    w{0x401cc1b727220a93}, w{0x3cdfe13abe8fa9a7}, w{0xb951f924eb53361e}, w{0x35dc820ff28b1d5f},
    w{0x40120a94fe13abe7}, w{0x3cdfa9a6ee06db15}, w{0xb974cd8778df7c03}, w{0xb6174e2a10a21d4f},
    w{0x4013abe8fa9a6edf}, w{0x3cd6db14acc9e21d}, w{0xb97f7c035d38a843}, w{0x361de2b0db92371d},
    w{0x401a6ee06db14acb}, w{0x3cd9e21c820ff28b}, w{0x395d5ef5de2b0db9}, w{0x35e1b8e909374b80},
    w{0x40114acc9e21c81f}, w{0x3cdff28b1d5ef5de}, w{0x396586dc91b8e909}, w{0x35fba5c00c925dd4},
    w{0x4011c820ff28b1d4}, w{0x3cdef5de2b0db923}, w{0x397c74849ba5c00d}, w{0xb61b688afb1736f2},
    w{0x4018b1d5ef5de2af}, w{0x3cddb92371d2126f}, w{0xb97a3ff36da22bec}, w{0xb61736f180f10a72},
    w{0x401de2b0db92371c}, w{0x3cd2126e97003249}, w{0x397dd413a32439fc}, w{0x360deb1cb129a73f},
    w{0x4012371d2126e96f}, w{0x3cd0324977504e8d}, w{0xb97bc603c429c69e}, w{0x3614d39f74411afb},
    w{0x4016e97003249774}, w{0x3cd04e8c90e7f0ef}, w{0x39763962534e7dd1}, w{0x35d1afa975da2427},
    w{0x4014977504e8c90d}, w{0x3cd7f0ef58e5894d}, w{0x396cfba208d7d4bb}, w{0xb5e2edec598e3f65},
    w{0x4018c90e7f0ef58d}, w{0x3cd5894d39f74412}, w{0xb97415a28976f62d}, w{0x360c7026b45f7e41},
    w{0x401ef58e5894d39e}, w{0x3cd74411afa975da}, w{0x396213a671c09ad1}, w{0x360f7e413991d63a},
    w{0x4014d39f74411af9}, w{0x3cd975da24274ce4}, w{0xb97fb29741037d8d}, w{0x3601d639835339f5},
    w{0x40111afa975da241}, w{0x3cd74ce38135a2fc}, w{0xb94bec66e29c67cb}, w{0x35d9cfa4e422fc5e},
    w{0x401da24274ce3812}, w{0x3cd5a2fbf209cc8f}, w{0xb9738cf9598c16c7}, w{0x35e17e2ef7e4a0ec},
    w{0x401e38135a2fbf1f}, w{0x3cd9cc8eb1cc1a9a}, w{0xb9682d8dee81d108}, w{0xb5eb5f13801da001},
    w{0x401fbf209cc8eb1b}, w{0x3cdc1a99cfa4e423}, w{0xb92d1081b5f13802}, w{0x35b2fffbc0b301fe},
    w{0x4018eb1cc1a99cf9}, w{0x3cd4e422fc5defc9}, w{0x3970763ff12fffbc}, w{0x35e6603fbcbc462d},
    w{0x40199cfa4e422fc4}, w{0x3cddefc941d8ffc5}, w{0xb9700043f4cfe022}, w{0x361788c5ad053690},
    w{0x40122fc5defc941c}, w{0x3cd8ffc4bffef02d}, w{0xb96fc04343b9d298}, w{0x35f4da3eda6cfd9e},
    w{0x401c941d8ffc4bfe}, w{0x3cdef02cc07f7979}, w{0xb97ce94beb25c126}, w{0x361b3f6793e584dc},
    w{0x401c4bffef02cc06}, w{0x3cdf79788c5ad053}, w{0x397a3eda6cfd9e50}, w{0xb61a7b24585ce04d},
    w{0x4012cc07f79788c4}, w{0x3cdad05368fb69b4}, w{0xb9430d834f648b0c}, w{0x35e8fd9a797fa8b6},
    w{0x401788c5ad05368e}, w{0x3cdb69b3f6793e58}, w{0x39736e9e8c7ecd3d}, w{0xb6100ae9456c229c},
    w{0x4015368fb69b3f66}, w{0x3cd93e584dba7a32}, w{0xb9332c3402ba515b}, w{0xb5a14e050683a131},
    w{0x401b3f6793e584da}, w{0x3cda7a31fb34f2ff}, w{0x39745aea4f758fd8}, w{0xb60a0e84c2f8c608},
    w{0x401584dba7a31fb2}, w{0x3cd4f2ff516ba93e}, w{0xb964e050683a130c}, w{0x35ece7de294a4baa},
    w{0x40131fb34f2ff515}, w{0x3cdba93dd63f5f30}, w{0xb97d0985f18c10eb}, w{0xb616b68aca025027},
    w{0x401ff516ba93dd62}, w{0x3cdf5f2f8bd9e83a}, w{0xb96821d6b5b45650}, w{0xb5e2813b81ca8bdf},
  };
  return bit_cast<double>(static_cast<std::uint64_t>(pieces[index]));
}

}  // namespace tally::detail::elementary
// NOLINTEND(modernize-use-std-numbers)
// clang-format on

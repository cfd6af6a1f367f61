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

// The four pieces from 4 r on sum to 2^(32 r - 51) 2/pi, modulo 4.
TALLY_DETAIL_INLINE double piece_of_two_over_pi(int index) {
  static constexpr double pieces[] = {
    0x1.fffffffffffffp+2, 0x1.517cc1b727221p-50, -0x1.5ac07b1505c16p-104, 0x1.a6ee06db14acdp-158,
    0x1.00000517cc1b6p+2, 0x1.27220a94fe13bp-50, -0x1.05c1596447e49p-104, -0x1.d6a66c3bc6fbep-159,
    0x1.cc1b727220a93p+2, 0x1.fe13abe8fa9a7p-50, -0x1.1f924eb53361ep-106, 0x1.c820ff28b1d5fp-162,
    0x1.20a94fe13abe7p+2, 0x1.fa9a6ee06db15p-50, -0x1.4cd8778df7c03p-104, -0x1.74e2a10a21d4fp-158,
    0x1.3abe8fa9a6edfp+2, 0x1.6db14acc9e21dp-50, -0x1.f7c035d38a843p-104, 0x1.de2b0db92371dp-158,
    0x1.a6ee06db14acbp+2, 0x1.9e21c820ff28bp-50, 0x1.d5ef5de2b0db9p-106, 0x1.1b8e909374b80p-161,
    0x1.14acc9e21c81fp+2, 0x1.ff28b1d5ef5dep-50, 0x1.586dc91b8e909p-105, 0x1.ba5c00c925dd4p-160,
    0x1.1c820ff28b1d4p+2, 0x1.ef5de2b0db923p-50, 0x1.c74849ba5c00dp-104, -0x1.b688afb1736f2p-158,
    0x1.8b1d5ef5de2afp+2, 0x1.db92371d2126fp-50, -0x1.a3ff36da22becp-104, -0x1.736f180f10a72p-158,
    0x1.de2b0db92371cp+2, 0x1.2126e97003249p-50, 0x1.dd413a32439fcp-104, 0x1.deb1cb129a73fp-159,
    0x1.2371d2126e96fp+2, 0x1.0324977504e8dp-50, -0x1.bc603c429c69ep-104, 0x1.4d39f74411afbp-158,
    0x1.6e97003249774p+2, 0x1.04e8c90e7f0efp-50, 0x1.63962534e7dd1p-104, 0x1.1afa975da2427p-162,
    0x1.4977504e8c90dp+2, 0x1.7f0ef58e5894dp-50, 0x1.cfba208d7d4bbp-105, -0x1.2edec598e3f65p-161,
    0x1.8c90e7f0ef58dp+2, 0x1.5894d39f74412p-50, -0x1.415a28976f62dp-104, 0x1.c7026b45f7e41p-159,
    0x1.ef58e5894d39ep+2, 0x1.74411afa975dap-50, 0x1.213a671c09ad1p-105, 0x1.f7e413991d63ap-159,
    0x1.4d39f74411af9p+2, 0x1.975da24274ce4p-50, -0x1.fb29741037d8dp-104, 0x1.1d639835339f5p-159,
    0x1.11afa975da241p+2, 0x1.74ce38135a2fcp-50, -0x1.bec66e29c67cbp-107, 0x1.9cfa4e422fc5ep-162,
    0x1.da24274ce3812p+2, 0x1.5a2fbf209cc8fp-50, -0x1.38cf9598c16c7p-104, 0x1.17e2ef7e4a0ecp-161,
    0x1.e38135a2fbf1fp+2, 0x1.9cc8eb1cc1a9ap-50, -0x1.82d8dee81d108p-105, -0x1.b5f13801da001p-161,
    0x1.fbf209cc8eb1bp+2, 0x1.c1a99cfa4e423p-50, -0x1.d1081b5f13802p-109, 0x1.2fffbc0b301fep-164,
    0x1.8eb1cc1a99cf9p+2, 0x1.4e422fc5defc9p-50, 0x1.0763ff12fffbcp-104, 0x1.6603fbcbc462dp-161,
    0x1.99cfa4e422fc4p+2, 0x1.defc941d8ffc5p-50, -0x1.00043f4cfe022p-104, 0x1.788c5ad053690p-158,
    0x1.22fc5defc941cp+2, 0x1.8ffc4bffef02dp-50, -0x1.fc04343b9d298p-105, 0x1.4da3eda6cfd9ep-160,
    0x1.c941d8ffc4bfep+2, 0x1.ef02cc07f7979p-50, -0x1.ce94beb25c126p-104, 0x1.b3f6793e584dcp-158,
    0x1.c4bffef02cc06p+2, 0x1.f79788c5ad053p-50, 0x1.a3eda6cfd9e50p-104, -0x1.a7b24585ce04dp-158,
    0x1.2cc07f79788c4p+2, 0x1.ad05368fb69b4p-50, -0x1.30d834f648b0cp-107, 0x1.8fd9a797fa8b6p-161,
    0x1.788c5ad05368ep+2, 0x1.b69b3f6793e58p-50, 0x1.36e9e8c7ecd3dp-104, -0x1.00ae9456c229cp-158,
    0x1.5368fb69b3f66p+2, 0x1.93e584dba7a32p-50, -0x1.32c3402ba515bp-108, -0x1.14e050683a131p-165,
    0x1.b3f6793e584dap+2, 0x1.a7a31fb34f2ffp-50, 0x1.45aea4f758fd8p-104, -0x1.a0e84c2f8c608p-159,
    0x1.584dba7a31fb2p+2, 0x1.4f2ff516ba93ep-50, -0x1.4e050683a130cp-105, 0x1.ce7de294a4baap-161,
    0x1.31fb34f2ff515p+2, 0x1.ba93dd63f5f30p-50, -0x1.d0985f18c10ebp-104, -0x1.6b68aca025027p-158,
    0x1.ff516ba93dd62p+2, 0x1.f5f2f8bd9e83ap-50, -0x1.821d6b5b45650p-105, -0x1.2813b81ca8bdfp-161};
  return pieces[index];
}

}  // namespace tally::detail::elementary
// NOLINTEND(modernize-use-std-numbers)
// clang-format on

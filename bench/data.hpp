// The arrays that the benchmarks add, with the same bits on the CPU and the GPU.
#pragma once

#include <cmath>
#include <numbers>
#include <tally/tally.hpp>

namespace tally::bench {

enum class spread : std::uint8_t {
  narrow,         // uniform in (0, 1)
  normal,         // with mean 0 and variance 1
  sixty_binades,  // either sign, with exponents uniform over 60 binades
  gaussian_tail,  // exp(-x^2) for x up to 28: down through the subnormals to zero
  outliers,       // narrow, but for one term in 256, which is minute
  whole_range,    // either sign, with any finite exponent
};

inline const char* name_of(spread s) {
  constexpr const char* names[] = {
      "narrow", "normal", "60 binades", "Gaussian tail", "narrow with outliers", "whole range"};
  return names[static_cast<int>(s)];
}

template <class T>
struct term_source {
  static constexpr T minute = std::numeric_limits<T>::min() * 1024 * 1024;

  spread kind;
  index_t size;

  TALLY_FUNCTION T operator()(index_t i) const {
    rng r(1, i);
    const T u = r.uniform<T>();
    switch (kind) {
      case spread::narrow:
        return u;
      case spread::normal:
        return static_cast<T>(r.normal());
      case spread::sixty_binades:
        return with_exponent(r, 0, 60);
      case spread::gaussian_tail:
        return std::exp(-784 * u * u);
      case spread::outliers:
        return i % 256 == 0 ? u * minute : u;
      case spread::whole_range:
        break;
    }
    // The second half cancels the first half's large terms, so the sum is finite, and any error in
    // them would show.
    rng mirror(2, i % (size / 2));
    constexpr int top = std::numeric_limits<T>::max_exponent;
    const T x = with_exponent(mirror, 1 - top, (2 * top) - 1);
    return i >= size / 2 && std::abs(x) > 1 ? -x : x;
  }

 private:
  TALLY_FUNCTION static T with_exponent(rng& r, int least, unsigned binades) {
    const T magnitude = 1 + (r.uniform<T>() * T{0.96875});
    const std::uint32_t bits = r.bits();
    return std::ldexp(bits % 2 == 0 ? magnitude : -magnitude,
                      least + static_cast<int>(bits / 2 % binades));
  }
};

template <class T, executor On>
buffer<T> make_terms(On on, spread kind, index_t size) {
  buffer<T> terms(on, size);
  const span<T> out = terms.view();
  const term_source<T> source{kind, size};
  for_each(on, size, TALLY_LAMBDA((index_t i) { out[i] = source(i); }));
  synchronize(on);
  return terms;
}

inline bool is_near(double x, double truth, double tolerance) {
  return std::abs(x - truth) <= tolerance * std::abs(truth);
}

// Within six standard errors.
inline bool darts_give_pi(index_t hits, index_t darts) {
  const auto n = static_cast<double>(darts);
  return is_near(4 * static_cast<double>(hits) / n, std::numbers::pi, 6 * 0.523 / std::sqrt(n));
}

}  // namespace tally::bench

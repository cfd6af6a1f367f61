// An MPFR number that frees itself.
#pragma once

#include <mpfr.h>

namespace tally::test {

class long_number {
 public:
  explicit long_number(mpfr_prec_t bits, double value = 0) {
    mpfr_init2(value_, bits);
    mpfr_set_d(value_, value, MPFR_RNDN);
  }
  long_number(const long_number&) = delete;
  long_number& operator=(const long_number&) = delete;
  ~long_number() { mpfr_clear(value_); }

  mpfr_ptr get() { return value_; }

 private:
  mpfr_t value_;
};

}  // namespace tally::test

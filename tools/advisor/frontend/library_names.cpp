#include "frontend/library_names.hpp"

#include <algorithm>
#include <initializer_list>
#include <unordered_map>

namespace tally::advisor {
namespace {

// Each row gives one meaning to a list of names, which spaces separate.
template <class Meaning>
class glossary {
 public:
  struct row {
    Meaning meaning;
    std::string_view names;
  };

  glossary(std::initializer_list<row> rows) {
    for (auto [meaning, names] : rows) {
      while (!names.empty()) {
        const auto name = names.substr(0, names.find(' '));
        meanings_.emplace(name, meaning);
        names.remove_prefix(std::min(name.size() + 1, names.size()));
      }
    }
  }

  [[nodiscard]] const Meaning* find(std::string_view name) const {
    const auto found = meanings_.find(name);
    return found == meanings_.end() ? nullptr : &found->second;
  }

 private:
  std::unordered_map<std::string_view, Meaning> meanings_;
};

constexpr library_function as(routine does) { return {does, "n", {}}; }
constexpr library_function plain(std::string_view pointers, std::string_view state = {}) {
  return {routine::plain, pointers, state};
}

// These also come with the suffixes f and l.
const library_function* find_mathematical(std::string_view name) {
  static const glossary<library_function> functions{
      {plain("n"),
       "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 "
       "expm1 fabs fdim floor fmod hypot ilogb j0 j1 jn ldexp llrint llround log log10 log1p log2 "
       "logb lrint lround nearbyint nextafter nexttoward pow remainder rint round scalbln scalbn "
       "sin sinh sqrt tan tanh tgamma trunc y0 y1 yn finite isfinite isinf isnan isnormal signbit "
       "fpclassify isgreater isgreaterequal isless islessequal islessgreater isunordered cabs "
       "cacos cacosh carg casin casinh catan catanh ccos ccosh cexp cimag clog conj cpow cproj "
       "creal csin csinh csqrt ctan ctanh"},
      {plain("r"), "nan"},
      {plain("s"), "frexp modf remquo sincos lgamma_r"},
      {plain("n", "the sign that `lgamma` leaves in `signgam`"), "lgamma gamma"},
      {as(routine::minimum), "fmin"},
      {as(routine::maximum), "fmax"},
      {as(routine::multiply_add), "fma"}};
  if (const auto* exact = functions.find(name)) return exact;
  const bool has_suffix = name.ends_with('f') || name.ends_with('l');
  return has_suffix ? functions.find(name.substr(0, name.size() - 1)) : nullptr;
}

const library_function* find_in_c(std::string_view name) {
  static const glossary<library_function> functions{
      {plain("n"),
       "abs labs llabs imaxabs div ldiv lldiv difftime ffs isalnum isalpha isascii isblank iscntrl "
       "isdigit isgraph islower isprint ispunct isspace isupper isxdigit tolower toupper "
       "__ctype_b_loc __ctype_tolower_loc __ctype_toupper_loc"},
      {plain("v"), "prefetch assume"},
      {plain("r"),
       "strlen strnlen strcmp strncmp strcasecmp strncasecmp strspn strcspn memcmp "
       "atoi atol atoll atof"},
      {plain("rn"), "strtod strtof strtold strtol strtoll strtoul strtoull"},
      {plain("wr"), "strcpy strncpy sprintf snprintf"},
      {plain("ur"), "strcat strncat"},
      {plain("rrw"), "sscanf"},
      {plain("w"), "free bzero _mm_free"},
      {plain("m"), "rand_r"},
      {plain("u"), "erand48 nrand48 jrand48"},
      {plain("n", "the state of `rand`"), "rand srand"},
      {plain("n", "the state of `random`"), "random srandom"},
      {plain("n", "the state of `drand48`"), "drand48 lrand48 mrand48 srand48"},
      {plain("ur", "the state of `strtok`"), "strtok"},
      {plain("r", "the output stream"),
       "printf fprintf puts fputs putc fputc putchar fwrite fflush perror __printf_chk "
       "__fprintf_chk"},
      {plain("rw", "the input stream"), "scanf"},
      {plain("vrw", "the input stream"), "fscanf"},
      {plain("w", "the input stream"), "fread fgets getc fgetc getchar ungetc feof"},
      {plain("r", "the state of a file"), "fopen fclose fseek ftell rewind ferror clearerr"},
      {plain("w", "the clock"),
       "time clock gettimeofday clock_gettime timespec_get omp_get_wtime MPI_Wtime"},
      {as(routine::first_argument), "expect expect_with_probability assume_aligned"},
      {as(routine::allocate), "malloc calloc aligned_alloc memalign valloc alloca _mm_malloc"},
      {as(routine::allocate_through), "posix_memalign"},
      {as(routine::reallocate), "realloc"},
      {as(routine::copy_bytes), "memcpy memmove"},
      {as(routine::set_bytes), "memset"}};
  const auto* found = functions.find(name);
  return found != nullptr ? found : find_mathematical(name);
}

const library_function* find_in_std(std::string_view name) {
  static const glossary<library_function> functions{
      {plain("n"),
       "real imag arg norm proj polar lerp midpoint gcd lcm beta expint riemann_zeta legendre "
       "assoc_legendre sph_legendre laguerre assoc_laguerre hermite cyl_bessel_i cyl_bessel_j "
       "cyl_bessel_k cyl_neumann sph_bessel sph_neumann ellint_1 ellint_2 ellint_3 comp_ellint_1 "
       "comp_ellint_2 comp_ellint_3 bit_cast bit_ceil bit_floor bit_width byteswap countl_one "
       "countl_zero countr_one countr_zero has_single_bit popcount rotl rotr cmp_equal "
       "cmp_not_equal cmp_less cmp_less_equal cmp_greater cmp_greater_equal to_integer "
       "to_underlying setw setprecision setfill setbase"},
      {plain("n", "the clock"), "now"},
      {as(routine::values), "to_string stoi stol stoll stoul stoull stof stod duration_cast"},
      {as(routine::minimum), "min"},
      {as(routine::maximum), "max"},
      {as(routine::clamp), "clamp"},
      {as(routine::first_argument), "move forward as_const move_if_noexcept assume_aligned"},
      {as(routine::address), "addressof"},
      {as(routine::accessor), "size ssize empty data begin end cbegin cend"},
      {as(routine::get), "get"},
      {as(routine::make_tuple), "make_pair make_tuple"},
      {as(routine::swap), "swap"},
      {as(routine::exchange), "exchange"},
      {as(routine::stream), "getline endl flush"},
      {as(routine::make_owner),
       "make_unique make_shared make_unique_for_overwrite make_shared_for_overwrite"},
      {as(routine::advance), "next"},
      {as(routine::retreat), "prev"},
      {as(routine::distance), "distance"},
      {as(routine::fill), "fill iota"},
      {as(routine::fill_n), "fill_n"},
      {as(routine::copy), "copy"},
      {as(routine::copy_n), "copy_n"},
      {as(routine::sum), "accumulate reduce"},
      {as(routine::inner_product), "inner_product"},
      {as(routine::search), "min_element max_element find lower_bound upper_bound"},
      {as(routine::permute), "sort stable_sort reverse"}};
  return functions.find(name);
}

}  // namespace

family family_named(std::string_view name) {
  static const glossary<family> classes{
      {family::complex, "complex"},
      {family::iterator, "__normal_iterator __wrap_iter"},
      {family::owner, "unique_ptr shared_ptr"},
      {family::view, "span basic_string_view initializer_list"},
      {family::array, "array"},
      {family::vector, "vector valarray basic_string"},
      {family::tuple, "pair tuple"},
      {family::value,
       "list forward_list deque queue stack optional nullopt_t bitset duration time_point ratio "
       "steady_clock system_clock allocator char_traits default_delete less greater equal_to hash "
       "strong_ordering weak_ordering partial_ordering __unspec _Setw _Setprecision _Setfill "
       "_Setbase runtime_error logic_error invalid_argument domain_error length_error out_of_range "
       "range_error overflow_error underflow_error uniform_int_distribution "
       "uniform_real_distribution normal_distribution lognormal_distribution "
       "bernoulli_distribution binomial_distribution geometric_distribution poisson_distribution "
       "exponential_distribution gamma_distribution weibull_distribution cauchy_distribution "
       "chi_squared_distribution student_t_distribution discrete_distribution"},
      {family::set, "set multiset unordered_set unordered_multiset priority_queue"},
      {family::map, "map multimap unordered_map unordered_multimap"},
      {family::engine,
       "mersenne_twister_engine linear_congruential_engine subtract_with_carry_engine "
       "discard_block_engine shuffle_order_engine"},
      {family::cursor,
       "_Rb_tree_iterator _Rb_tree_const_iterator _Node_iterator _Node_const_iterator "
       "_Node_iterator_base _List_iterator _List_const_iterator _Deque_iterator"},
      {family::bit, "_Bit_reference reference"},
      {family::stream,
       "ios_base basic_ios basic_istream basic_ostream basic_iostream basic_ifstream "
       "basic_ofstream basic_fstream random_device"},
      {family::string_stream, "basic_stringstream basic_istringstream basic_ostringstream"}};
  const auto* found = classes.find(name);
  return found != nullptr ? *found : family::other;
}

bool only_looks(std::string_view method) {
  static const glossary<bool> methods{
      {true, "at front back top value find begin end lower_bound upper_bound equal_range"}};
  return methods.find(method) != nullptr;
}

library_function function_named(std::string_view name, bool is_in_std) {
  constexpr std::string_view builtin = "__builtin_";
  if (name.starts_with(builtin)) name.remove_prefix(builtin.size());
  const auto* found = is_in_std ? find_in_std(name) : nullptr;
  if (found == nullptr) found = find_in_c(name);
  return found != nullptr ? *found : library_function{};
}

}  // namespace tally::advisor

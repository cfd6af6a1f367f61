// The arrays that segmented and sparse reductions take, and the checks that need no kernel.
#pragma once

#include <tally/reduce/scalar.hpp>

namespace tally::detail {

// Offsets or targets. Their type is a value, so that each kernel is compiled once.
struct index_array {
  const void* data = nullptr;
  index_t size = 0;
  bool wide = false;  // 64 bits, and otherwise 32
  bool is_signed = false;

  // An element that is known not to be negative.
  TALLY_DETAIL_INLINE index_t operator[](index_t i) const {
    if (wide) return static_cast<const std::int64_t*>(data)[i];
    return static_cast<const std::uint32_t*>(data)[i];
  }

  // Whether what operator[] gave for any element stands for one in [0, end).
  [[nodiscard]] TALLY_DETAIL_INLINE bool is_below(index_t element, index_t end) const {
    const index_t reachable = !wide && is_signed ? lesser(end, index_t{1} << 31) : end;
    return static_cast<std::uint64_t>(element) < static_cast<std::uint64_t>(reachable);
  }

  [[nodiscard]] TALLY_DETAIL_INLINE int128 true_value(index_t i) const {
    const index_t element = (*this)[i];
    if (!is_signed) return static_cast<std::uint64_t>(element);
    return wide ? element : static_cast<std::int32_t>(element);
  }
};

template <array Array>
index_array index_array_of(const Array& indices) {
  using element = element_t<Array>;
  static_assert(integer<element> && sizeof(element) >= 4,
                "offsets and targets are 32- or 64-bit integers");
  const auto all = span_of(indices);
  return {all.data(), all.size(), sizeof(element) == 8, std::is_signed_v<element>};
}

// `Out` is as a forwarding reference deduced it.
template <class Sum, class Out>
span<Sum> output_span(std::remove_reference_t<Out>& out) {
  using element = std::remove_pointer_t<decltype(std::data(out))>;
  constexpr bool is_view = std::is_same_v<decltype(std::data(std::as_const(out))), element*>;
  static_assert(std::is_reference_v<Out> || is_view,
                "the output is a temporary, so the sums would be lost: pass a variable, or a span");
  static_assert(!std::is_const_v<element>, "the output must not be const");
  static_assert(std::is_same_v<compiled_t<std::remove_cvref_t<Out>>, Sum>,
                "the output holds the type that tally::sum returns: float or double as the terms "
                "are, std::int64_t for signed integers, std::uint64_t for unsigned ones");
  const auto elements = compiled_span(out);
  return {const_cast<Sum*>(elements.data()), elements.size()};
}

// An array, as messages speak of it.
struct named_array {
  const char* name;
  const void* data;
  index_t size;
  std::size_t element_size;

  template <class T>
  named_array(const char* label, span<T> x)
      : name(label), data(x.data()), size(x.size()), element_size(sizeof(T)) {}
  named_array(const char* label, const index_array& x)
      : name(label), data(x.data), size(x.size), element_size(x.wide ? 8 : 4) {}
};

// Each throws unless what it names holds.
class TALLY_API argument_checks {
 public:
  argument_checks(any on, const char* call) : on_(on), call_(call) {}

  void reachable(const named_array& x) const;
  // `wanted` says what the size should be, as in "one for each segment".
  void sized(const named_array& x, index_t size, const char* wanted) const;
  void apart(const named_array& x, const named_array& out) const;
  // That it is reachable, and apart from the output.
  void input(const named_array& x, const named_array& out) const;

  // That the terms of uniform segments can be numbered.
  void countable(index_t segments, index_t length) const;

  void uniform(index_t segments, index_t length, const named_array& out) const;
  void ragged(const index_array& offsets, index_t terms, const named_array& out) const;
  void scatter(const named_array& values, const index_array& targets, const named_array& out) const;

 private:
  any on_;
  const char* call_;
};

}  // namespace tally::detail

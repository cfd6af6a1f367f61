// TALLY_LAMBDA, and how a back end takes its own half of a callable.
#pragma once

#include <tally/detail/core/annotations.hpp>
#include <type_traits>
#include <utility>

namespace tally::detail {

template <class F>
decltype(auto) host_half(const F& f) {
  if constexpr (requires { f.tally_host_half(); }) {
    return f.tally_host_half();
  } else if constexpr (std::is_function_v<F>) {
    return &f;
  } else {
    return f;
  }
}

template <class F>
decltype(auto) device_half(const F& f) {
  if constexpr (requires { f.tally_device_half(); }) {
    return f.tally_device_half();
  } else {
    static_assert(std::is_class_v<F>,
                  "a GPU cannot call through a host's function pointer: wrap the call, as in "
                  "TALLY_LAMBDA((index_t i) { return f(i); })");
    return f;
  }
}

template <class F>
using host_half_t = std::remove_cvref_t<decltype(host_half(std::declval<const F&>()))>;

template <class F>
using device_half_t = std::remove_cvref_t<decltype(device_half(std::declval<const F&>()))>;

// nvcc tells the host that such a lambda returns int, whatever it does return.
#ifdef TALLY_DETAIL_NVCC
template <class F>
inline constexpr bool hides_its_result =
    __nv_is_extended_device_lambda_closure_type(F) &&
    !__nv_is_extended_device_lambda_with_preserved_return_type(F);
#else
template <class F>
inline constexpr bool hides_its_result = false;
#endif

// Not through const, which the host's stand-in for a __device__ lambda does not accept.
template <class F, class... Arguments>
struct result_of_call {
  static_assert(!hides_its_result<F>,
                "a __device__ lambda needs its return type written, as in `-> double`; or use "
                "TALLY_LAMBDA");
  static_assert(hides_its_result<F> || std::is_invocable_v<F&, Arguments...>,
                "the function must take the index, after the segment if segments have one length, "
                "and under with_rng a tally::rng& too, and return the term");
  using type = std::remove_cvref_t<std::invoke_result_t<F&, Arguments...>>;
};

}  // namespace tally::detail

#ifdef __CUDACC__

namespace tally::detail {

// nvcc calls a host-device lambda on the host through a function pointer, which cannot vectorize.
// So the body is compiled twice: as a plain lambda, and as a __device__ one.
template <class Host, class Device>
struct lambda_pair {
  Host host;
  Device device;

  [[nodiscard]] const Host& tally_host_half() const { return host; }
  [[nodiscard]] const Device& tally_device_half() const { return device; }

  // So that host code can call it like any lambda.
  template <class... Arguments>
  decltype(auto) operator()(Arguments&&... arguments) const {
    return host(std::forward<Arguments>(arguments)...);
  }
};

template <class Host, class Device>
lambda_pair<Host, Device> pair_lambdas(Host host, Device device) {
  return {host, device};
}

}  // namespace tally::detail

#define TALLY_DETAIL_LAMBDA(...) \
  ::tally::detail::pair_lambdas([=] __VA_ARGS__, [=] __device__ __VA_ARGS__)

#else

#define TALLY_DETAIL_LAMBDA(...) [=] __VA_ARGS__

#endif

// The body of tally::integrate: it compiles the integrand's loop and kernels, and drops its type.
// Only <tally/integrate.hpp> includes it, at its end.
#pragma once

#include <tally/detail/core/vector_loop.hpp>
#include <tally/detail/integrate/integrand.hpp>

#ifdef __CUDACC__
#include <tally/detail/core/kernel.cuh>
#include <tally/detail/integrate/kernel.cuh>
#endif

namespace tally::detail {

// What an integrand returns, as doubles.
template <class Result>
struct result_shape {
  static_assert(std::is_arithmetic_v<Result>,
                "an integrand returns a number, or tally::values of numbers");
  static constexpr int count = 1;
  using type = double;

  TALLY_DETAIL_INLINE static void store(Result x, double* out, std::size_t /*stride*/) {
    *out = static_cast<double>(x);
  }
  static type from(const std::vector<double>& all) { return all[0]; }
};

template <class... Ts>
struct result_shape<values<Ts...>> {
  static constexpr int count = sizeof...(Ts);
  static_assert(count >= 1 && count <= most_values, "an integrand returns 1 to 16 values");
  using type = std::array<double, sizeof...(Ts)>;

  TALLY_DETAIL_INLINE static void store(const values<Ts...>& x, double* out, std::size_t stride) {
    store(x, out, stride, std::index_sequence_for<Ts...>{});
  }

  template <std::size_t... Index>
  TALLY_DETAIL_INLINE static void store(const values<Ts...>& x, double* out, std::size_t stride,
                                        std::index_sequence<Index...> /*all*/) {
    (result_shape<Ts>::store(item<Index>(x), out + Index * stride, stride), ...);
  }

  static type from(const std::vector<double>& all) {
    type result{};
    for (std::size_t v = 0; v < result.size(); ++v) result[v] = all[v];
    return result;
  }
};

template <class F, int Dimensions>
struct shape_of_integrand {
  static_assert(std::is_invocable_v<const F&, const point<Dimensions>&>,
                "an integrand takes a const tally::point<N>&, with the N of its tally::box<N>");
  using type =
      result_shape<std::remove_cvref_t<std::invoke_result_t<const F&, const point<Dimensions>&>>>;
};

// The integrand as a function of a point's place in a block.
template <class F, int Dimensions>
struct at_block_point {
  local_copy<F> f;
  const double* x;

  TALLY_DETAIL_LOOP_LAYER auto operator()(index_t i) const {
    return call(i, std::make_integer_sequence<index_t, Dimensions>{});
  }

  template <index_t... Axis>
  [[nodiscard]] TALLY_DETAIL_LOOP_LAYER auto call(index_t i,
                                                  std::integer_sequence<index_t, Axis...>) const {
    const point<Dimensions> at{{x[Axis * block_points + i]...}};
    return f(at);
  }
};

// The caller's array of values is one of these, which tells the compiler that stores to it change
// nothing else.
template <class Shape>
struct value_sink {
  double out[std::size_t{Shape::count} * block_points];

  template <class Caller>
  TALLY_DETAIL_LOOP_LAYER void take(const Caller& f, int slot, index_t /*i*/) {
    Shape::store(f(slot, slot), out + slot, block_points);
  }
  TALLY_DETAIL_LOOP_LAYER void end_block(int /*length*/) {}
};

#ifdef __CUDACC__
template <class F, class Shape, int Dimensions>
struct device_integrand {
  F f;

  TALLY_DETAIL_DEVICE void operator()(const point<Dimensions>& x, double* out) const {
    Shape::store(f(x), out, 1);
  }

  template <sampler Kind>
  void launch_if(const gpu_call& call, int blocks, const kernel_arguments& arguments) const {
    if (arguments.pass.kind != Kind) return;
    launcher<integration_kernel<Kind, Dimensions, Shape::count, device_integrand>>::launch(
        call, blocks, *this, arguments);
  }

  void operator()(const gpu_call& call, int blocks, const kernel_arguments& arguments) const {
    launch_if<sampler::listed>(call, blocks, arguments);
    launch_if<sampler::midpoint>(call, blocks, arguments);
    launch_if<sampler::plain>(call, blocks, arguments);
    launch_if<sampler::sobol>(call, blocks, arguments);
    launch_if<sampler::vegas>(call, blocks, arguments);
  }
};
#endif

template <executor On>
team_executor<On> as_team(const On& on) {
  return {team(), on};
}

template <class On>
team_executor<On> as_team(const team_executor<On>& all) {
  return all;
}

template <class Shape>
integral<typename Shape::type> with_shape(integral<std::vector<double>> all) {
  integral<typename Shape::type> result;
  result.value = Shape::from(all.value);
  result.error = Shape::from(all.error);
  result.samples = all.samples;
  result.converged = all.converged;
  result.chi2_per_dof = all.chi2_per_dof;
  result.history = std::move(all.history);
  result.warnings = std::move(all.warnings);
  result.method = all.method;
  for (const std::vector<double>& trial : all.trials) result.trials.push_back(Shape::from(trial));
  result.stopped = all.stopped;
  result.resumed = all.resumed;
  return result;
}

}  // namespace tally::detail

namespace tally::inline TALLY_DETAIL_COMPILER {

template <class On, class F, int Dimensions>
auto integrate(const On& on, const F& f, const box<Dimensions>& limits,
               const integration_options& options) {
  using host_function = detail::host_half_t<F>;
  using shape = typename detail::shape_of_integrand<host_function, Dimensions>::type;
  const auto all = detail::as_team(on);
  using local = std::remove_const_t<decltype(all.local)>;

  detail::integrand erased;
  erased.values = shape::count;
  const host_function& on_host = detail::host_half(f);
  if constexpr (!std::is_same_v<local, gpu>) {
    // NOLINTNEXTLINE(readability-non-const-parameter): the sink writes to it
    erased.on_cpu = [&on_host](const double* x, int count, double* out) {
      detail::visit_range(detail::current_vector_level(),
                          detail::at_block_point<host_function, Dimensions>{on_host, x}, {0, count},
                          *reinterpret_cast<detail::value_sink<shape>*>(out));
    };
  }
#ifdef __CUDACC__
  if constexpr (!std::is_same_v<local, cpu>) {
    erased.on_gpu = detail::device_integrand<detail::device_half_t<F>, shape, Dimensions>{
        detail::device_half(f)};
  }
#else
  static_assert(!std::is_same_v<local, gpu>,
                "a lambda cannot run on tally::gpu unless nvcc compiles it: name this file .cu");
#endif

  std::vector<detail::axis_limits> axes(Dimensions);
  for (int axis = 0; axis < Dimensions; ++axis) {
    axes[static_cast<std::size_t>(axis)] = {limits.lower[axis], limits.upper[axis]};
  }
  return detail::with_shape<shape>(
      detail::integrate_erased(all.team, all.local, erased, axes, options));
}

}  // namespace tally::inline TALLY_DETAIL_COMPILER

// Kernels for an integrand that is known only at run time. NVRTC is loaded when one is needed, so
// a machine without it runs everything else.
#include <cuda.h>
#include <dlfcn.h>
#include <fmt/core.h>
#include <nvrtc.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <tally/detail/core/block_shape.hpp>
#include <tally/integrate.hpp>

#include "core/cuda/runtime.hpp"
#include "integrate/device_headers.hpp"

namespace tally::detail {
namespace {

class nvrtc_library {
  // Beside the linker's own places, where this CUDA was when tally was built, and where it usually
  // is.
  static void* load() {
    const std::string name = fmt::format("libnvrtc.so.{}", CUDA_VERSION / 1000);
    for (const char* folder : {"", TALLY_CUDA_LIBRARIES "/", "/usr/local/cuda/lib64/"}) {
      if (void* const found = dlopen((folder + name).c_str(), RTLD_NOW)) return found;
    }
    throw exception(failure::no_gpu,
                    fmt::format("a formula needs {} to run on a GPU: install CUDA's NVRTC, add its "
                                "folder to LD_LIBRARY_PATH, or use the CPU",
                                name));
  }

  template <class Function>
  Function* find(const char* name) const {
    void* const found = dlsym(handle_, name);
    if (found == nullptr) {
      throw exception(failure::no_gpu, fmt::format("NVRTC lacks {}: install it again", name));
    }
    return reinterpret_cast<Function*>(found);
  }

  void* handle_ = load();

 public:
#define TALLY_NVRTC(member, name) decltype(&name) member = find<decltype(name)>(#name)
  TALLY_NVRTC(create, nvrtcCreateProgram);
  TALLY_NVRTC(destroy, nvrtcDestroyProgram);
  TALLY_NVRTC(compile, nvrtcCompileProgram);
  TALLY_NVRTC(log_size, nvrtcGetProgramLogSize);
  TALLY_NVRTC(log, nvrtcGetProgramLog);
  TALLY_NVRTC(cubin_size, nvrtcGetCUBINSize);
  TALLY_NVRTC(cubin, nvrtcGetCUBIN);
  TALLY_NVRTC(ptx_size, nvrtcGetPTXSize);
  TALLY_NVRTC(ptx, nvrtcGetPTX);
  TALLY_NVRTC(architecture_count, nvrtcGetNumSupportedArchs);
  TALLY_NVRTC(architectures, nvrtcGetSupportedArchs);
  TALLY_NVRTC(describe, nvrtcGetErrorString);
#undef TALLY_NVRTC

  void check(nvrtcResult status, const std::string& details = "") const {
    if (status == NVRTC_SUCCESS) return;
    throw exception(failure::gpu_error,
                    fmt::format("NVRTC could not compile the formula, so use the CPU: {} {}",
                                describe(status), details));
  }

  template <class Size, class Get>
  std::string text_of(nvrtcProgram program, Size size_of, Get get) const {
    std::size_t size = 0;
    check(size_of(program, &size));
    std::string text(size, '\0');
    check(get(program, text.data()));
    return text;
  }
};

const nvrtc_library& nvrtc() {
  static const nvrtc_library library;
  return library;
}

// NVRTC has no standard library. This is the little of it that tally's device headers use.
constexpr const char* standard_names = R"(#pragma once
namespace std {
using size_t = decltype(sizeof(0));
using ptrdiff_t = long;
using uint8_t = unsigned char;
using int32_t = int;
using uint32_t = unsigned;
using int64_t = long;
using uint64_t = unsigned long;
template <class A, class B> inline constexpr bool is_same_v = false;
template <class A> inline constexpr bool is_same_v<A, A> = true;
template <class T, class... Any> inline constexpr bool is_one_of = (is_same_v<T, Any> || ...);
template <class T> inline constexpr bool is_integral_v = is_one_of<T, bool, char, signed char,
    unsigned char, short, unsigned short, int, unsigned, long, unsigned long, long long,
    unsigned long long>;
template <bool, class A, class B> struct choice { using type = A; };
template <class A, class B> struct choice<false, A, B> { using type = B; };
template <bool If, class A, class B> using conditional_t = typename choice<If, A, B>::type;
}
)";

constexpr const char* kernel_name = "integrate_formula";

std::string program_for(const std::string& source, sampler kind, int dimensions, int values) {
  return fmt::format(R"(#include <tally/detail/integrate/kernel.cuh>
#include <tally/math.hpp>
{0}
using namespace tally::detail;
extern "C" __global__ void __launch_bounds__(block_threads)
    {1}(const __grid_constant__ kernel_arguments launch) {{
  run_pass<sampler{{{2}}}, {3}, {4}>(
      [](const tally::point<{3}>& x, double* out) {{ formula(x.data(), out); }}, launch);
}}
)",
                     source, kernel_name, static_cast<int>(kind), dimensions, values);
}

// The kernels of one formula, loaded into whichever contexts it has run in.
class formula_kernels {
 public:
  formula_kernels(std::string source, int dimensions, int values)
      : source_(std::move(source)), dimensions_(dimensions), values_(values) {}

  void launch(const gpu_call& call, int blocks, kernel_arguments arguments) {
    static const auto launch_kernel = driver_function<decltype(&cuLaunchKernel)>("cuLaunchKernel");
    void* parameters[] = {&arguments};
    check_cuda(static_cast<int>(launch_kernel(kernel_for(call, arguments.pass.kind),
                                              static_cast<unsigned>(blocks), 1, 1, block_threads, 1,
                                              1, 0, call.stream(), parameters, nullptr)),
               "launching a formula's kernel");
  }

 private:
  // A module stays until its context ends, since a context may end before this does.
  CUfunction kernel_for(const gpu_call& call, sampler kind) {
    const std::scoped_lock lock(mutex_);
    CUfunction& kernel = kernels_[{current_context_id(), kind}];
    if (kernel != nullptr) return kernel;
    const auto attribute = [&](cudaDeviceAttr which) {
      int value = 0;
      check_cuda(cudaDeviceGetAttribute(&value, which, call.device()), "reading the GPU's kind");
      return value;
    };
    const std::string image = compile_kernel(source_, kind, dimensions_, values_,
                                             10 * attribute(cudaDevAttrComputeCapabilityMajor) +
                                                 attribute(cudaDevAttrComputeCapabilityMinor));
    constexpr const char* doing = "loading a formula's kernel";
    CUmodule module = nullptr;
    check_cuda(static_cast<int>(driver_function<decltype(&cuModuleLoadData)>("cuModuleLoadData")(
                   &module, image.data())),
               doing);
    check_cuda(static_cast<int>(driver_function<decltype(&cuModuleGetFunction)>(
                   "cuModuleGetFunction")(&kernel, module, kernel_name)),
               doing);
    return kernel;
  }

  std::string source_;
  int dimensions_;
  int values_;
  std::mutex mutex_;
  std::map<std::pair<std::uint64_t, sampler>, CUfunction> kernels_;
};

}  // namespace

std::string compile_kernel(const std::string& source, sampler kind, int dimensions, int values,
                           int compute_capability) {
  const nvrtc_library& library = nvrtc();
  std::vector<const char*> names = {"cstddef", "cstdint", "type_traits"};
  std::vector<const char*> texts = {standard_names, "#include <cstddef>\n", "#include <cstddef>\n"};
  for (const device_header& header : device_headers()) {
    names.push_back(header.name);
    texts.push_back(header.text);
  }
  nvrtcProgram program = nullptr;
  library.check(library.create(&program, program_for(source, kind, dimensions, values).c_str(),
                               "formula.cu", static_cast<int>(names.size()), texts.data(),
                               names.data()));
  const std::unique_ptr<nvrtcProgram, decltype(library.destroy)> owner(&program, library.destroy);

  // A GPU that is newer than NVRTC gets PTX, which its driver compiles.
  int count = 0;
  library.check(library.architecture_count(&count));
  std::vector<int> known(static_cast<std::size_t>(count));
  library.check(library.architectures(known.data()));
  int nearest = known.front();
  for (const int one : known)
    nearest = one <= compute_capability ? std::max(nearest, one) : nearest;
  const bool is_known = nearest == compute_capability;
  const std::string target = fmt::format("-arch={}_{}", is_known ? "sm" : "compute", nearest);
  const char* const flags[] = {target.c_str(),    "-std=c++20",      "--fmad=false",
                               "--device-int128", "-default-device", "-D__extension__="};
  const nvrtcResult status = library.compile(program, std::size(flags), flags);
  std::string log = library.text_of(program, library.log_size, library.log);
  std::ranges::replace(log, '\n', ' ');
  library.check(status, log.substr(0, 1000));
  return is_known ? library.text_of(program, library.cubin_size, library.cubin)
                  : library.text_of(program, library.ptx_size, library.ptx);
}

decltype(integrand::on_gpu) kernels_from_source(const std::string& source, int dimensions,
                                                int values) {
  return [kernels = std::make_shared<formula_kernels>(source, dimensions, values)](
             const gpu_call& call, int blocks, const kernel_arguments& arguments) {
    kernels->launch(call, blocks, arguments);
  };
}

}  // namespace tally::detail

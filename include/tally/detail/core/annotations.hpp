// What differs between compilers: attributes, and the namespace that keeps their code apart.
#pragma once

#if __cplusplus < 202002L
#error "tally needs C++20: compile with -std=c++20"
#endif

#define TALLY_API __attribute__((visibility("default")))

// nvcc also defines __NVCC__ for a .cpp file, which it hands straight to the host's compiler.
#if defined(__NVCC__) && defined(__CUDACC__)
#define TALLY_DETAIL_NVCC
#endif

#ifdef __CUDACC__
#define TALLY_DETAIL_HOST_DEVICE __host__ __device__
#define TALLY_DETAIL_DEVICE __device__ __forceinline__
#else
#define TALLY_DETAIL_HOST_DEVICE
#endif

// A call that is left in a loop stops the loop from vectorizing.
#define TALLY_DETAIL_ALWAYS_INLINE inline __attribute__((always_inline))
#define TALLY_DETAIL_INLINE TALLY_DETAIL_HOST_DEVICE TALLY_DETAIL_ALWAYS_INLINE

#if defined(__CUDA_ARCH__) || (defined(__clang__) && !defined(TALLY_DETAIL_NVCC))
#define TALLY_DETAIL_UNROLL _Pragma("unroll")
#elif defined(TALLY_DETAIL_NVCC)
#define TALLY_DETAIL_UNROLL  // nvcc's host pass rejects g++'s pragma
#else
#define TALLY_DETAIL_UNROLL _Pragma("GCC unroll 16")
#endif

// For a loop on a rare path of a kernel, where unrolling would only take registers.
#ifdef __CUDA_ARCH__
#define TALLY_DETAIL_ROLLED _Pragma("unroll 1")
#else
#define TALLY_DETAIL_ROLLED
#endif

// The linker keeps one copy of a template, from whichever object comes first. Templates whose body
// depends on the compiler or its flags live in this inline namespace, so each object keeps its own.
#if defined(__CUDACC__) && defined(TALLY_FP_CONTRACT_OFF)
#define TALLY_DETAIL_COMPILER cuda_strict
#elif defined(__CUDACC__)
#define TALLY_DETAIL_COMPILER cuda_loose
#elif defined(TALLY_FP_CONTRACT_OFF)
#define TALLY_DETAIL_COMPILER host_strict
#else
#define TALLY_DETAIL_COMPILER host_loose
#endif

// A member template cannot move to that namespace, so it takes this as a template argument.
namespace tally::detail::inline TALLY_DETAIL_COMPILER {
struct compiler_tag;
}

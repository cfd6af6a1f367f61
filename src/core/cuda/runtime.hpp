// What the files that call CUDA share.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <tally/detail/core/gpu_call.hpp>

namespace tally::detail {

// Whether any gpu_call has begun.
bool gpu_in_use();

// Tells the current context from every other that the process has had, also after cudaDeviceReset.
std::uint64_t current_context_id();

// Whether a kernel on the stream has raised a scratch_lease's overflow flag. Clears the flag.
bool take_overflow_flag(const gpu_call& call);

}  // namespace tally::detail

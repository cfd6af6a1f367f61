// What the PEs tell each other about their GPUs.
#pragma once

#include <cstddef>
#include <vector>

namespace tally::detail::shmem {

struct gpu_survey {
  int device;
  int processors;
  std::size_t heap_limit;  // the least of any PE's
  bool is_limit_set;       // by the user, and not by the GPU's memory
  bool some_share;
  std::vector<bool> takes_atomics;  // whether each PE does, from this one's kernels
};

// It is collective, and asks about this thread's GPU.
gpu_survey survey_gpus(const char* name);

}  // namespace tally::detail::shmem

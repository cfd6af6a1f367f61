#pragma once

#include <tally/core.hpp>

namespace tally::detail {

// Throws unless tally can use the device.
const gpu_info& usable_gpu(int device);

}  // namespace tally::detail

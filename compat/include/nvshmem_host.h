// NVSHMEM's header for code that makes no call in a kernel.
#include "nvshmem.h"

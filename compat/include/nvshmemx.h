// NVSHMEM's extensions. Programs count on nvshmem.h to bring them, so it does.
#include "nvshmem.h"

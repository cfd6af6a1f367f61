/* The specification asks for this header, even with no extensions to declare. */
#include "shmem.h"

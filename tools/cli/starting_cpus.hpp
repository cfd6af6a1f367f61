#pragma once

namespace tally::cli {

// Under OMP_PROC_BIND or OMP_PLACES, the OpenMP runtime binds this process to one core as it loads,
// and every thread of a program that it starts would share that core. This undoes the binding.
void restore_starting_cpus();

}  // namespace tally::cli

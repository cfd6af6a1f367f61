# compare.py runs these.
add_executable(shmem_times shmem_times.c)
target_link_libraries(shmem_times PRIVATE tally::shmem)
tally_strict_warnings(shmem_times)

if(TALLY_HAS_MPI)
  add_executable(allreduce allreduce.cpp)
  target_link_libraries(allreduce PRIVATE tally::tally MPI::MPI_CXX)
  tally_strict_warnings(allreduce)
endif()

# Open MPI's own oshcc lies beside its mpiexec, and tally's may come first on the PATH.
get_filename_component(mpi_programs "${MPIEXEC_EXECUTABLE}" DIRECTORY)
find_program(TALLY_BENCH_OSHCC oshcc PATHS ${mpi_programs} NO_DEFAULT_PATH)
if(TALLY_BENCH_OSHCC)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/shmem_times.c)
  add_custom_command(
    OUTPUT shmem_times_oshmem
    COMMAND ${TALLY_BENCH_OSHCC} -O3 ${source} -o shmem_times_oshmem
    DEPENDS ${source})
  add_custom_target(shmem_times_peer ALL DEPENDS shmem_times_oshmem)
endif()

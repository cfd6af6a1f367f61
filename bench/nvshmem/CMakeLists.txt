# compare.py runs this. It is built as NVSHMEM needs it to be.
add_executable(nvshmem_times times.cu)
set_target_properties(nvshmem_times PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
target_link_libraries(nvshmem_times PRIVATE tally::shmem)
tally_strict_warnings(nvshmem_times)

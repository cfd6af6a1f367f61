# The peers do not link tally, so none of its flags slows them.
add_library(bench_ladder_peers STATIC peers.cu)
target_include_directories(bench_ladder_peers BEFORE PRIVATE ${TALLY_BENCH_CCCL} ..)
target_link_libraries(bench_ladder_peers PRIVATE bench_gpu_peers)

add_executable(bench_ladder main.cpp)
target_link_libraries(bench_ladder PRIVATE bench_ladder_peers bench_track fmt::fmt)
tally_strict_warnings(bench_ladder)

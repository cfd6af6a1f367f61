# The peers do not link tally, so none of its flags slows them.
add_library(bench_math_peers STATIC sleef_peer.cpp system_peer.cpp)
target_compile_options(bench_math_peers PRIVATE -O3 -march=${TALLY_BENCH_ARCH} -fno-math-errno)

find_package(PkgConfig)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(sleef IMPORTED_TARGET sleef)
endif()
if(sleef_FOUND)
  target_compile_definitions(bench_math_peers PRIVATE TALLY_BENCH_HAS_SLEEF)
  target_link_libraries(bench_math_peers PRIVATE PkgConfig::sleef)
endif()

add_executable(bench_math math.cpp)
target_include_directories(bench_math PRIVATE ..)
target_link_libraries(bench_math PRIVATE bench_contest bench_math_peers tally::tally)

foreach(target bench_math_peers bench_math)
  tally_strict_warnings(${target})
endforeach()

cmake_minimum_required(VERSION 3.25)
project(
  tally
  VERSION 0.1.0
  DESCRIPTION "Exact parallel sums, with the same bits on CPUs, GPUs and clusters"
  LANGUAGES C CXX)

set(TALLY_CUDA AUTO CACHE STRING "Build the GPU back end: AUTO, ON or OFF")
set_property(CACHE TALLY_CUDA PROPERTY STRINGS AUTO ON OFF)
set(TALLY_MPI AUTO CACHE STRING "Reach other machines with MPI: AUTO, ON or OFF")
set_property(CACHE TALLY_MPI PROPERTY STRINGS AUTO ON OFF)
option(TALLY_BUILD_COMMAND "Build the tally command" ${PROJECT_IS_TOP_LEVEL})
option(TALLY_BUILD_TESTS "Build the tests and the examples" OFF)
option(TALLY_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(TALLY_INSTALL "Add install rules" ${PROJECT_IS_TOP_LEVEL})
option(TALLY_WARNINGS_AS_ERRORS "Make compiler warnings errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

include(GNUInstallDirs)
include(cmake/cuda.cmake)
include(cmake/mpi.cmake)
include(cmake/flags.cmake)

find_package(hwy 1.0.3 REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(fmt 9 REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG)

add_subdirectory(src)
if(TALLY_BUILD_COMMAND OR TALLY_BUILD_TESTS OR TALLY_BUILD_BENCHMARKS)
  add_subdirectory(tools/cli)
endif()
if(TALLY_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
if(TALLY_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
if(TALLY_INSTALL)
  include(cmake/install.cmake)
endif()

# A user's project. With TALLY_SOURCE set it fetches tally, and otherwise finds it installed.
cmake_minimum_required(VERSION 3.25)
project(consumer CXX)

if(TALLY_SOURCE)
  include(FetchContent)
  FetchContent_Declare(tally SOURCE_DIR ${TALLY_SOURCE})
  FetchContent_MakeAvailable(tally)
else()
  find_package(tally 0.1 REQUIRED)
endif()

add_executable(strict terms.cpp)
target_link_libraries(strict PRIVATE tally::tally)

add_executable(loose terms.cpp)
target_link_libraries(loose PRIVATE tally::no_fp_flags)

add_executable(pes pes.cpp)
target_link_libraries(pes PRIVATE tally::tally)

if(WITH_CUDA)
  enable_language(CUDA)
  configure_file(terms.cpp terms.cu COPYONLY)
  add_executable(with_cuda ${CMAKE_CURRENT_BINARY_DIR}/terms.cu)
  target_link_libraries(with_cuda PRIVATE tally::tally)
endif()

function(tally_example_program name)
  add_executable(${name} ${ARGN})
  tally_compile_as_cuda(${ARGN})
  target_link_libraries(${name} PRIVATE tally::tally)
  tally_strict_warnings(${name})
endfunction()

# A short example is a test of its output. tests/data/known_answers.py derives those figures.
function(tally_example name output)
  tally_example_program(${name} ${ARGN})
  add_test(NAME example.${name} COMMAND ${name})
  string(REPLACE "." "\\." pattern "${output}")
  set_tests_properties(example.${name} PROPERTIES PASS_REGULAR_EXPRESSION "^${pattern}\n$")
endfunction()

tally_example(first_sum "0.1\n18.997896413853898" first_sum.cpp)
tally_example(darts "3.1410808" darts.cpp)
tally_example(two_files "3.141592653589794" two_files/main.cpp two_files/integrand.cpp)
set_target_properties(two_files PROPERTIES CUDA_SEPARABLE_COMPILATION ON)

# tests/examples/examples_test.py checks these.
find_package(CLI11 2.1 REQUIRED)
tally_example_program(particles particles.cpp)
tally_example_program(hydro hydro/simulation.cpp)
target_sources(hydro PRIVATE hydro/main.cpp)
target_link_libraries(hydro PRIVATE CLI11::CLI11)
if(TALLY_HAS_CUDA)
  tally_example_program(nested_launches nested_launches.cu)
  set_target_properties(nested_launches PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
endif()

# tests/examples/across_test.py checks these.
tally_example_program(pi_across pi_across.cpp)
if(TALLY_HAS_MPI)
  add_executable(conjugate_gradients conjugate_gradients.cpp)
  target_link_libraries(conjugate_gradients PRIVATE tally::tally MPI::MPI_CXX)
  tally_strict_warnings(conjugate_gradients)
endif()

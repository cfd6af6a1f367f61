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
tally_example_program(asian_option asian_option.cpp)
tally_example_program(particles particles.cpp)
tally_example_program(hydro hydro/simulation.cpp)
target_sources(hydro PRIVATE hydro/main.cpp)
target_link_libraries(hydro PRIVATE CLI11::CLI11)
if(TALLY_HAS_CUDA)
  tally_example_program(nested_launches nested_launches.cu)
  set_target_properties(nested_launches PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
endif()

# tests/c_interface/programs_test.py checks this.
find_package(OpenMP REQUIRED COMPONENTS C)
add_executable(c_sums c_sums.c)
target_link_libraries(c_sums PRIVATE tally::tally OpenMP::OpenMP_C)
tally_strict_warnings(c_sums)

# tests/examples/across_test.py checks these.
tally_example_program(pi_across pi_across.cpp)
add_executable(ring ring.c)
target_link_libraries(ring PRIVATE tally::shmem)
tally_strict_warnings(ring)
if(TALLY_HAS_MPI)
  add_executable(conjugate_gradients conjugate_gradients.cpp)
  target_link_libraries(conjugate_gradients PRIVATE tally::tally MPI::MPI_CXX)
  tally_strict_warnings(conjugate_gradients)
endif()

# tests/examples/nvshmem_examples_test.py checks these.
if(TALLY_HAS_CUDA)
  foreach(name histogram jacobi pi ring)
    add_executable(nvshmem_${name} nvshmem/${name}.cu)
    target_link_libraries(nvshmem_${name} PRIVATE tally::shmem)
    tally_strict_warnings(nvshmem_${name})
  endforeach()
endif()

# Serial programs to practise `tally advise` on. tests/advisor/practice_test.py checks these.
add_executable(serial_pi serial/pi.c)
add_executable(serial_heat serial/heat.c)
add_executable(serial_transposed_spmv serial/transposed_spmv.c)
add_executable(serial_hydro serial/hydro/main.c serial/hydro/forces.c)
add_executable(serial_pi_trials serial/pi_trials/main.c serial/pi_trials/integrand.c)
foreach(name pi heat transposed_spmv hydro pi_trials)
  target_link_libraries(serial_${name} PRIVATE m)
  tally_strict_warnings(serial_${name})
endforeach()

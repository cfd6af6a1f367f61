# For projects that call find_package(NVSHMEM), with the compat folder in CMAKE_PREFIX_PATH.
include(CMakeFindDependencyMacro)
find_dependency(CUDAToolkit)
get_filename_component(tally_compat ${CMAKE_CURRENT_LIST_DIR}/../../.. ABSOLUTE)
foreach(name nvshmem nvshmem_host nvshmem_device)
  if(NOT TARGET nvshmem::${name})
    add_library(nvshmem::${name} INTERFACE IMPORTED)
    target_include_directories(nvshmem::${name} INTERFACE ${tally_compat}/include
                                                          ${CUDAToolkit_INCLUDE_DIRS})
    target_link_libraries(nvshmem::${name} INTERFACE ${tally_compat}/lib/libnvshmem.so)
  endif()
endforeach()

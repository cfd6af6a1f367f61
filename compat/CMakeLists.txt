# The headers, commands and library names that SHMEM programs and their build lines expect. They
# lie in a folder of their own, so they never shadow a system's. The build tree has one too.
set(compat ${CMAKE_INSTALL_LIBDIR}/tally/compat)
set(built ${PROJECT_BINARY_DIR}/${compat})

add_library(tally_shmem INTERFACE)
set_target_properties(tally_shmem PROPERTIES EXPORT_NAME shmem)
target_link_libraries(tally_shmem INTERFACE tally_with_fp_flags)
target_include_directories(
  tally_shmem INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                        $<INSTALL_INTERFACE:${compat}/include>)
add_library(tally::shmem ALIAS tally_shmem)

file(MAKE_DIRECTORY ${built}/bin ${built}/lib)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/include ${built}/include SYMBOLIC)
# A program linked by one of these names asks for the library's own name when it starts.
set(library libtally.so.${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
set(names liboshmem.so libsma.so libshmem.so libishmem.so libishmem.a ${library})
configure_file(cmake/ISHMEMConfig.cmake ${built}/lib/cmake/ishmem/ISHMEMConfig.cmake COPYONLY)
if(TALLY_HAS_CUDA)
  list(APPEND names libnvshmem.so libnvshmem_host.so libnvshmem_device.so)
  configure_file(cmake/NVSHMEMConfig.cmake ${built}/lib/cmake/nvshmem/NVSHMEMConfig.cmake COPYONLY)
endif()
foreach(name IN LISTS names)
  file(CREATE_LINK ../../../${library} ${built}/lib/${name} SYMBOLIC)
endforeach()
if(TALLY_INSTALL)
  install(DIRECTORY include ${built}/lib DESTINATION ${compat})
endif()

if(TARGET tally_command)
  set(commands oshcc oshc++ oshCC oshcxx oshrun nvshmrun ishmrun)
  file(RELATIVE_PATH tally_from_compat ${built}/bin ${PROJECT_BINARY_DIR}/bin/tally)
  foreach(name IN LISTS commands)
    configure_file(command.sh.in ${built}/bin/${name} @ONLY)
  endforeach()
  if(TALLY_INSTALL)
    file(RELATIVE_PATH tally_from_compat ${CMAKE_INSTALL_FULL_LIBDIR}/tally/compat/bin
         ${CMAKE_INSTALL_FULL_BINDIR}/tally)
    configure_file(command.sh.in installed-command.sh @ONLY)
    foreach(name IN LISTS commands)
      install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/installed-command.sh DESTINATION ${compat}/bin
              RENAME ${name})
    endforeach()
  endif()
endif()

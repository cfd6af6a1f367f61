# Compiles through ccache, if it is installed and no other launcher was chosen.

find_program(TALLY_CCACHE ccache)
if(TALLY_CCACHE)
  foreach(language C CXX CUDA)
    if(NOT DEFINED CMAKE_${language}_COMPILER_LAUNCHER)
      # Depend mode hashes whole files. The default hashes one pass of the preprocessor, and nvcc
      # has one for the host and one for each GPU. The other two let checkouts share their results.
      set(CMAKE_${language}_COMPILER_LAUNCHER
          env CCACHE_DEPEND=1 CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1
          ${TALLY_CCACHE})
    endif()
  endforeach()
endif()

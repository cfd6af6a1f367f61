# Both the command and the advisor use it, so it knows nothing of Clang or of the library.
add_library(tally_verification STATIC compare.cpp line_pattern.cpp numbers.cpp pieces.cpp summary.cpp
                                      timings.cpp verify.cpp)
target_link_libraries(tally_verification PUBLIC tally_process PRIVATE tally_utf8 fmt::fmt)
tally_strict_warnings(tally_verification)

# A script that writes OUTPUT: a C++ file with the text of the ROOTS, and of every header of tally's
# that they include, from the folder INCLUDE. OUTPUT.d lists what it read.

cmake_minimum_required(VERSION 3.25)
set(waiting ${ROOTS})
set(seen "")
set(entries "")
set(paths "")
while(waiting)
  list(POP_FRONT waiting name)
  if(name IN_LIST seen)
    continue()
  endif()
  list(APPEND seen ${name})
  string(REPLACE " " "\\ " path "${INCLUDE}/${name}")
  string(APPEND paths " ${path}")
  file(READ "${INCLUDE}/${name}" text)
  string(APPEND entries "{\"${name}\", R\"header(${text})header\"},\n")
  string(REGEX MATCHALL "#include <tally/[^>]+" includes "${text}")
  list(TRANSFORM includes REPLACE "#include <" "")
  list(APPEND waiting ${includes})
endwhile()

file(WRITE "${OUTPUT}"
     "#include \"integrate/device_headers.hpp\"\n"
     "std::span<const tally::detail::device_header> tally::detail::device_headers() {\n"
     "static constexpr device_header all[] = {\n${entries}};\nreturn all;\n}\n")
string(REPLACE " " "\\ " target "${OUTPUT}")
file(WRITE "${OUTPUT}.d" "${target}:${paths}\n")

#!/usr/bin/env bash
# Builds a .deb and a tarball, in build/package. Any arguments are options for CMake.
set -euo pipefail
cd "$(dirname "$0")/.."

# A GPU runs the machine code for the first of its major version. Those that have none here compile
# Hopper's PTX when a program starts. 8.6 and 10.3 get their own, since their doubles are slow.
architectures='75-real;80-real;86-real;90-real;90-virtual'
# CUDA has Blackwell's from 12.8 and 12.9 on.
known=$("${CUDACXX:-nvcc}" --list-gpu-code 2>/dev/null || true)
for number in 100 103 120; do
  if grep -qx "sm_$number" <<<"$known"; then architectures+=";$number-real"; fi
done

generators=TGZ
if command -v dpkg-shlibdeps >/dev/null; then
  generators+=';DEB'
else
  echo "There is no dpkg-shlibdeps, so this makes only the tarball"
fi

# With `lib`, one build has the layout of both packages. With /usr, find_package is not misled when
# it reaches the .deb's files through the link /lib.
cmake --preset release -B build/package -DTALLY_PACKAGE=ON \
  -DCMAKE_INSTALL_PREFIX=/usr -DCMAKE_INSTALL_LIBDIR=lib \
  -DTALLY_CUDA=ON -DTALLY_MPI=ON -DTALLY_ADVISOR=ON -DTALLY_WARNINGS_AS_ERRORS=ON \
  -DCMAKE_CUDA_ARCHITECTURES="$architectures" "$@"
cmake --build build/package --parallel "${JOBS:-$(nproc)}"
cd build/package
cpack -G "$generators"

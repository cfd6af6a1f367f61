#!/usr/bin/env bash
# Installs whichever Debian packages of these groups are missing: build, test, lint, fuzz.
set -euo pipefail

packages=()
for group in "$@"; do
  case $group in
    build) packages+=(g++ cmake ninja-build libhwy-dev libfmt-dev libboost-dev libcli11-dev
      nlohmann-json3-dev libopenmpi-dev openmpi-bin) ;;
    test) packages+=(libgtest-dev libgmock-dev libmpfr-dev librandom123-dev libbenchmark-dev pkgconf
      libgsl-dev libsleef-dev python3 python3-mpmath iproute2 ccache) ;;
    lint) packages+=(clang-19 clang-format-19 clang-tidy-22 libomp-19-dev shellcheck python3-venv
      git ccache) ;;
    fuzz) packages+=(clang-19 libclang-rt-19-dev) ;;
    *) echo "unknown group '$group': choose from build, test, lint and fuzz" >&2; exit 2 ;;
  esac
done

if ! command -v apt-get >/dev/null; then
  echo "This system has no apt-get. Going on, in the hope that it has its own: ${packages[*]}"
  exit 0
fi

missing=()
for package in "${packages[@]}"; do
  status=$(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null || true)
  [[ $status == installed* ]] || missing+=("$package")
done
((${#missing[@]})) || exit 0

echo "Installing with apt-get: ${missing[*]}"
as_root=()
if ((EUID != 0)); then
  if ! command -v sudo >/dev/null; then
    echo "That needs root, and there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
    exit 1
  fi
  as_root=(sudo)
fi
# One broken third-party source should not stop packages that come from the others.
"${as_root[@]}" apt-get update -qq || echo "apt-get update failed; trying the lists that it has" >&2
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
  apt-get install -qq --yes --no-install-recommends "${missing[@]}"

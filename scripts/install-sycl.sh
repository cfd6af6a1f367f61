#!/usr/bin/env bash
# Installs Intel's DPC++ and its runtime for the CPU from conda-forge, into build/sycl (3.4 GB).
set -euo pipefail
cd "$(dirname "$0")/.."

prefix=$PWD/build/sycl
version=2025.3.2
if [[ -x $prefix/bin/icpx ]]; then exit; fi
if [[ $(uname -m) != x86_64 ]]; then
  echo "DPC++ is for x86-64 only" >&2
  exit 1
fi
for manager in micromamba mamba conda; do
  command -v $manager >/dev/null || continue
  echo "Installing with $manager, into build/sycl: DPC++ $version"
  $manager create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    dpcpp_linux-64=$version intel-opencl-rt=$version
  exit
done
echo "DPC++ comes from conda-forge: first install micromamba, mamba or conda" >&2
exit 1

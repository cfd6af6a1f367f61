#!/usr/bin/env bash
# Runs clang-tidy on one file, from the root of a checkout. Usage: tidy.sh FILE FLAGS...
#
# Its analyzer takes up to minutes a file, so ccache remembers each pass. A file is linted again
# when it changes, or a header that it includes, its flags, its checks, clang-tidy or this script.
# CCACHE_DISABLE=1 lints it regardless.
set -euo pipefail

if [[ ! -v TIDY_SCRATCH ]]; then
  scratch=$(mktemp -d)
  trap 'rm -r "$scratch"' EXIT
  {
    cat "$0"
    stat --dereference --format='%s %Y' "$(command -v clang-tidy-22)"
    clang-tidy-22 --dump-config "$1" -- | grep -v '^User:'
    printf '%s\n' "$@"
  } >"$scratch/settings"
  printf '%s\0' "$@" >"$scratch/arguments"
  # The flags pass beside ccache, which would take some for its own, and refuse others.
  TIDY_SCRATCH=$scratch CCACHE_DEPEND=1 CCACHE_BASEDIR=$PWD CCACHE_COMPILERTYPE=clang \
    CCACHE_COMPILERCHECK=string:$(sha256sum <"$scratch/settings") \
    ccache "$(realpath "$0")" -c -x c++ "$1" -MD -MF "$scratch/headers" -o "$scratch/passed"
  exit
fi

# ccache has called back, as it would a compiler, for an output and a list of the files read.
# Some of its settings make it ask for preprocessed text first. Refused that, it remembers nothing.
[[ " $* " != *' -E '* ]] || exit 1
mapfile -d '' arguments <"$TIDY_SCRATCH/arguments"
# clang-tidy drops a plain -MD.
clang-tidy-22 --quiet "${arguments[0]}" -- "${arguments[@]:1}" "-Wp,-MD,$TIDY_SCRATCH/headers" >&2
echo passed >"$TIDY_SCRATCH/passed"

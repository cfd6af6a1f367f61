#!/usr/bin/env bash
# Runs the GPU tests under compute-sanitizer. Usage: gpu-sanitize.sh [PATH_TO_library_tests]
set -euo pipefail
tests=${1:-build/dev/tests/library_tests}
export TALLY_TEST_REQUIRE_GPU=1

# Some tests fault, or run out of memory, on purpose. racecheck would take hours over the long ones.
compute-sanitizer --tool memcheck --report-api-errors no --error-exitcode 1 \
  "$tests" --gtest_brief=1 --gtest_filter='*gpu*-gpu_deaths.*'
compute-sanitizer --tool racecheck --report-api-errors no --error-exitcode 1 \
  "$tests" --gtest_brief=1 --gtest_filter='*gpu*-gpu_deaths.*:*long*'

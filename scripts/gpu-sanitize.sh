#!/usr/bin/env bash
# Runs the GPU tests under compute-sanitizer. Usage: gpu-sanitize.sh [PATH_TO_library_tests]
set -euo pipefail
tests=${1:-build/dev/tests/library_tests}
export TALLY_TEST_REQUIRE_GPU=1

# Some tests run out of memory on purpose, and gpu_deaths fault on purpose.
sanitize=(compute-sanitizer --report-api-errors no --error-exitcode 1)
"${sanitize[@]}" --tool memcheck "$tests" --gtest_brief=1 --gtest_filter='*gpu*-gpu_deaths.*'
"${sanitize[@]}" --tool memcheck "$(dirname "$tests")/child_kernel_tests" --gtest_brief=1
for tool in memcheck racecheck; do
  "${sanitize[@]}" --tool $tool "$(dirname "$tests")/integrate/integrate_tests" --gtest_brief=1 \
    --gtest_filter='*gpu*-*long*'
done
# It runs one kernel at a time, so the tests whose kernels wait for each other are left out.
"$(dirname "$tests")/../bin/tally" run -np 2 "${sanitize[@]}" --tool memcheck \
  "$(dirname "$tests")/nvshmem_tests" --gtest_brief=1 --gtest_filter='-host_threads.*:host_barriers.*'

# racecheck does its work on the host, so it gets a process for each core. It would take hours over
# the long tests. It waits for each launch, so it cannot run one that holds its stream, and it loses
# track of launches that several host threads make at once.
shards=$(nproc)
seq 0 $((shards - 1)) | xargs -P "$shards" -I{} env GTEST_TOTAL_SHARDS="$shards" GTEST_SHARD_INDEX={} \
  "${sanitize[@]}" --tool racecheck "$tests" \
  --gtest_filter='*gpu*-gpu_deaths.*:*long*:*is_held:*several_threads*'

// CUDA streams for tests.
#pragma once

#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include <atomic>
#include <tally/core.hpp>

namespace tally::test {

#define ASSERT_CUDA(call) ASSERT_EQ(call, cudaSuccess)

class own_stream {
 public:
  own_stream() {
    EXPECT_EQ(cudaStreamCreateWithFlags(&on.stream, cudaStreamNonBlocking), cudaSuccess);
  }
  ~own_stream() { EXPECT_EQ(cudaStreamDestroy(on.stream), cudaSuccess); }
  own_stream(const own_stream&) = delete;
  own_stream& operator=(const own_stream&) = delete;

  gpu on;
};

// Nothing that is queued on the stream starts while this lives.
class stream_hold {
 public:
  explicit stream_hold(gpu on) : stream_(on.stream) {
    const auto wait = [](void* flag) { static_cast<std::atomic<bool>*>(flag)->wait(false); };
    EXPECT_EQ(cudaLaunchHostFunc(stream_, wait, &released_), cudaSuccess);
  }
  ~stream_hold() {
    released_ = true;
    released_.notify_all();
    EXPECT_EQ(cudaStreamSynchronize(stream_), cudaSuccess);
  }
  stream_hold(const stream_hold&) = delete;
  stream_hold& operator=(const stream_hold&) = delete;

 private:
  cudaStream_t stream_;
  std::atomic<bool> released_ = false;
};

using graph_owner = std::unique_ptr<CUgraph_st, decltype(&cudaGraphDestroy)>;

template <class Queue>
graph_owner capture(gpu on, const Queue& queue) {
  cudaGraph_t graph = nullptr;
  EXPECT_EQ(cudaStreamBeginCapture(on.stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  queue();
  EXPECT_EQ(cudaStreamEndCapture(on.stream, &graph), cudaSuccess);
  return {graph, cudaGraphDestroy};
}

}  // namespace tally::test

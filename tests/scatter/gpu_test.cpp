// Segments, scatters and bins, where only a GPU has the matter: streams, graphs, and its memory.
#include "support/back_ends.hpp"
#include "support/groups.hpp"
#include "support/streams.hpp"

namespace tally::test {
namespace {

using gpu_scatters = needs_gpu;

// One of each call that does not block, on the same terms.
class every_call {
 public:
  every_call(gpu on, groups<double> all)
      : on_(on),
        all_(std::move(all)),
        values_(on, ragged_terms(all_).values),
        offsets_(on, ragged_terms(all_).offsets),
        shuffled_(on, scattered_terms(all_, 0).values),
        targets_(on, scattered_terms(all_, 0).targets),
        plan_(on, targets_, all_.size()),
        bins_(on, all_.size()),
        out_(on, 4 * all_.size()) {}

  void queue() {
    ASSERT_CUDA(cudaMemsetAsync(out_.data(), 0, 4 * all_.size() * sizeof(double), on_.stream));
    segmented_sum(on_, values_, offsets_, part(0));
    scatter_add(on_, shuffled_, targets_, part(1));
    plan_.add(shuffled_, part(2));
    bins_.clear();
    bins_.round_to(part(3));
  }

  void check() {
    const auto result = [&](int k) { return buffer(on_, part(k)).to_host(); };
    const std::vector<double> zeros(all_.size());
    EXPECT_TRUE(are_sums_of(result(0), all_));
    EXPECT_TRUE(are_sums_of(result(1), all_, zeros));
    EXPECT_TRUE(are_sums_of(result(2), all_, zeros));
    EXPECT_EQ(result(3), zeros);
  }

 private:
  span<double> part(int k) { return {out_.data() + (k * plan_.out_size()), plan_.out_size()}; }

  gpu on_;
  groups<double> all_;
  buffer<double> values_;
  buffer<std::int64_t> offsets_;
  buffer<double> shuffled_;
  buffer<int> targets_;
  scatter_plan plan_;
  bins<double> bins_;
  buffer<double> out_;
};

groups<double> with_a_long_one(groups<double> all) {
  all.emplace_back(40'000, 0.1);
  return all;
}

TALLY_GPU_TEST(gpu_scatters, return_while_their_stream_is_held) {
  const own_stream stream;
  every_call calls(stream.on, with_a_long_one(random_groups<double>(1)));
  calls.queue();  // loads the kernels
  {
    const stream_hold hold(stream.on);
    calls.queue();
    EXPECT_EQ(cudaStreamQuery(stream.on.stream), cudaErrorNotReady);
  }
  calls.check();
}

TALLY_GPU_TEST(gpu_scatters, replay_from_a_graph) {
  for (const groups<double>& all :
       {with_a_long_one(random_groups<double>(2)), groups_within<double>(2, 60)}) {
    const own_stream stream;
    every_call calls(stream.on, all);
    const graph_owner graph = capture(stream.on, [&] { calls.queue(); });
    cudaGraphExec_t runnable = nullptr;
    ASSERT_CUDA(cudaGraphInstantiate(&runnable, graph.get(), 0));
    for (int replay = 0; replay < 3; ++replay) {
      ASSERT_CUDA(cudaGraphLaunch(runnable, stream.on.stream));
      calls.check();
    }
    ASSERT_CUDA(cudaGraphExecDestroy(runnable));
  }
}

// A graph shows what a call allocates.
TALLY_GPU_TEST(gpu_scatters, stay_within_their_memory) {
  for (const auto& [terms, targets] : {std::pair(1000, 1), {1 << 20, 256}, {1000, 1 << 20}}) {
    const own_stream stream;
    const buffer<double> values(stream.on, terms);
    const buffer<index_t> zeros(stream.on, terms);
    buffer<double> out(stream.on, targets);
    const graph_owner graph =
        capture(stream.on, [&] { scatter_add(stream.on, values, zeros, out); });
    std::vector<cudaGraphNode_t> nodes(100);
    std::size_t count = nodes.size();
    ASSERT_CUDA(cudaGraphGetNodes(graph.get(), nodes.data(), &count));
    nodes.resize(count);
    std::size_t bytes = 0;
    for (auto* const node : nodes) {
      cudaGraphNodeType type{};
      ASSERT_CUDA(cudaGraphNodeGetType(node, &type));
      if (type != cudaGraphNodeTypeMemAlloc) continue;
      cudaMemAllocNodeParams allocation{};
      ASSERT_CUDA(cudaGraphMemAllocNodeGetParams(node, &allocation));
      bytes += allocation.bytesize;
    }
    EXPECT_GT(bytes, 0);
    EXPECT_LT(bytes, (32 * terms) + (48 * targets));
  }
}

TALLY_GPU_TEST(gpu_scatters, report_a_bad_target_on_their_own_stream_and_before_a_copy) {
  const own_stream failing;
  const own_stream other;
  buffer<double> out(failing.on, 1);
  const buffer<double> values(gpu{}, {1, 2});
  const buffer<int> targets(gpu{}, {0, 1});
  scatter_add(failing.on, values, targets, out);
  ASSERT_CUDA(cudaDeviceSynchronize());
  synchronize(other.on);
  EXPECT_THAT([&] { return out.to_host(); },
              fails_with(failure::invalid_argument, "position 1 is 1"));
  EXPECT_EQ(out.to_host()[0], 0);
}

TALLY_GPU_TEST(gpu_scatters, refuse_memory_of_the_other_side) {
  const auto host_memory = fails_with(failure::invalid_argument, "host memory");
  const std::vector<int> host_indices{0, 0};
  const buffer indices(gpu{}, host_indices);
  std::vector<double> host_out(1);
  buffer<double> out(gpu{}, 1);
  const buffer<double> values(gpu{}, 2);
  EXPECT_THAT([&] { segmented_sum(gpu{}, values, host_indices, out); }, host_memory);
  EXPECT_THAT([&] { scatter_add(gpu{}, values, indices, host_out); }, host_memory);
  EXPECT_THAT([&] { scatter_plan(gpu{}, host_indices, 1); }, host_memory);
  bins<double> sums(gpu{}, 1);
  EXPECT_THAT([&] { sums.round_to(host_out); }, host_memory);
  EXPECT_THAT([&] { sums.view().add(0, 1.0); },
              fails_with(failure::invalid_argument, "from the CPU"));
}

}  // namespace
}  // namespace tally::test

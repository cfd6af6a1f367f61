#include "shmem/gpu/stream_waits.hpp"

#include <bit>

namespace tally::detail::shmem {
namespace {

class batch {
 public:
  template <class Word>
  void wait(const Word* address, CUstreamWaitValue_flags rule, std::uint64_t value) {
    auto& step = steps_.emplace_back().waitValue;
    step.operation =
        sizeof(Word) == 8 ? CU_STREAM_MEM_OP_WAIT_VALUE_64 : CU_STREAM_MEM_OP_WAIT_VALUE_32;
    step.address = std::bit_cast<CUdeviceptr>(address);
    step.value64 = value;
    step.flags = rule;
  }

  // It follows all that the stream has stored.
  template <class Word>
  void write(Word* address, std::uint64_t value) {
    auto& step = steps_.emplace_back().writeValue;
    step.operation =
        sizeof(Word) == 8 ? CU_STREAM_MEM_OP_WRITE_VALUE_64 : CU_STREAM_MEM_OP_WRITE_VALUE_32;
    step.address = std::bit_cast<CUdeviceptr>(address);
    step.value64 = value;
  }

  // Shows the attendant which call the stream is in, or with null, that it has left.
  void note(gpu_pe& gpu, const char* name) {
    write(&gpu.state().desk->stream_wait, name != nullptr ? gpu.attending().number_for(name) : 0);
  }

  void queue(cudaStream_t stream) {
    constexpr std::size_t most = 255;
    for (std::size_t first = 0; first < steps_.size(); first += most) {
      const auto count = static_cast<unsigned>(std::min(most, steps_.size() - first));
      check_driver(driver().stream_operations(stream, count, &steps_[first], 0),
                   "queue a wait or a store on the stream");
    }
  }

 private:
  std::vector<CUstreamBatchMemOpParams> steps_;
};

}  // namespace

void queue_barrier(gpu_pe& gpu, const char* name, int team, const group& members,
                   std::uint32_t signature, cudaStream_t stream) {
  const device::state& own = gpu.state();
  std::uint32_t* const arrived = gpu.stream_flags(team);
  std::uint32_t* const unseen = arrived + own.pes;
  const auto on = [&](int pe, std::uint32_t* flag) {
    return flag + (gpu.distance_to(pe) / std::ptrdiff_t{sizeof(*flag)});
  };
  std::vector<int> others = members.members();
  std::erase(others, own.pe);
  if (others.empty()) return;
  batch steps;
  steps.note(gpu, name);
  for (const int pe : others) {
    steps.wait(unseen + pe, CU_STREAM_WAIT_VALUE_EQ, 0);
    steps.write(unseen + pe, 1);
    steps.write(on(pe, arrived + own.pe), signature);
  }
  for (const int pe : others) {
    steps.wait(arrived + pe, CU_STREAM_WAIT_VALUE_EQ, signature);
    steps.write(arrived + pe, 0);
    steps.write(on(pe, unseen + own.pe), 0);
  }
  steps.note(gpu, nullptr);
  steps.queue(stream);
}

// A stream's "at least" is a signed difference, so it is right for signals below 2^63.
bool queue_wait(gpu_pe& gpu, const tally_shmem::watch& command, cudaStream_t stream) {
  const auto* const word = static_cast<const std::uint64_t*>(command.ivars);
  const bool counts = command.cmp == tally_shmem::at_least && command.cmp_value >> 62 == 0 &&
                      command.wants == tally_shmem::watch::goal::value;
  if (!holds_streams(gpu) || (!counts && command.cmp != tally_shmem::equal) || command.count != 1 ||
      command.status != nullptr || command.has_vector || command.in.width < 4 ||
      !gpu.state().holds(word, 0) || std::bit_cast<std::uintptr_t>(word) % command.in.width != 0) {
    return false;
  }
  const auto rule = counts ? CU_STREAM_WAIT_VALUE_GEQ : CU_STREAM_WAIT_VALUE_EQ;
  batch steps;
  steps.note(gpu, command.in.name);
  if (command.in.width == 8) {
    steps.wait(word, rule, command.cmp_value);
  } else {
    steps.wait(static_cast<const std::uint32_t*>(command.ivars), rule, command.cmp_value);
  }
  steps.note(gpu, nullptr);
  steps.queue(stream);
  return true;
}

bool queue_store(void* to, byte_view bytes, cudaStream_t stream) {
  constexpr std::size_t most_bytes = 128;
  const std::size_t low_bits = std::bit_cast<std::size_t>(to) | bytes.size();
  if (low_bits % 4 != 0 || bytes.size() > most_bytes) return false;
  const std::size_t width = low_bits % 8 == 0 ? 8 : 4;
  batch steps;
  for (std::size_t k = 0; k < bytes.size() / width; ++k) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[k * width], width);
    if (width == 8) {
      steps.write(static_cast<std::uint64_t*>(to) + k, word);
    } else {
      steps.write(static_cast<std::uint32_t*>(to) + k, word);
    }
  }
  steps.queue(stream);
  return true;
}

}  // namespace tally::detail::shmem

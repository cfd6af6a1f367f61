#include "shmem/gpu/mapped_memory.hpp"

#include <fmt/core.h>

#include <bit>

namespace tally::detail::shmem {
namespace {

constexpr auto as_file = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;

template <class Work>
void for_peer(int pe, const Work& work) {
  try {
    work();
  } catch (const exception& error) {
    throw exception(
        failure::gpu_error,
        fmt::format("GPU memory cannot be mapped between this PE and PE {} ({}): a machine's PEs "
                    "must be in one container, on one GPU or on GPUs with peer access; otherwise "
                    "use mpirun with TALLY_SHARED_MEMORY=0, which has them send messages",
                    pe, error.what()));
  }
}

}  // namespace

// The memory lasts while anything maps it.
class mapped_memory::allocation {
 public:
  allocation(const CUmemAllocationProp& kind, std::size_t bytes) {
    const CUresult status = driver().create(&handle_, bytes, &kind, 0);
    if (status != CUDA_ERROR_OUT_OF_MEMORY) check_driver(status, "allocate GPU memory to share");
    exists_ = status == CUDA_SUCCESS;
  }
  explicit allocation(const descriptor& file) {
    void* const number = std::bit_cast<void*>(std::intptr_t{file.get()});
    check_driver(driver().import_file(&handle_, number, as_file), "import it");
  }
  ~allocation() {
    if (exists_) driver().release(handle_);
  }
  allocation(const allocation&) = delete;
  allocation& operator=(const allocation&) = delete;

  [[nodiscard]] bool exists() const { return exists_; }
  [[nodiscard]] CUmemGenericAllocationHandle handle() const { return handle_; }

  [[nodiscard]] descriptor to_file() const {
    int number = -1;
    check_driver(driver().export_file(&number, handle_, as_file, 0), "share GPU memory");
    return descriptor(number);
  }

 private:
  CUmemGenericAllocationHandle handle_ = 0;
  bool exists_ = true;
};

mapped_memory::mapped_memory(const char* name, group& near, int device, std::size_t most)
    : near_(&near),
      spacing_(round_up(most, page)),
      ports_(near.gather_values({name}, port_.where())) {
  kind_.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  kind_.location = {CU_MEM_LOCATION_TYPE_DEVICE, device};
  kind_.requestedHandleTypes = near.size() > 1 ? as_file : CU_MEM_HANDLE_TYPE_NONE;
  check_driver(driver().reserve(&base_, spacing_ * ports_.size(), page, 0, 0),
               "reserve addresses for the heaps of this machine's PEs, which a smaller "
               "NVSHMEM_SYMMETRIC_SIZE may cure");
}

mapped_memory::~mapped_memory() {
  for (const auto& [address, bytes] : mapped_) driver().unmap(address, bytes);
  driver().unreserve(base_, spacing_ * ports_.size());
}

char* mapped_memory::start() const {
  return std::bit_cast<char*>(base_) + near_->rank() * spacing();
}

void mapped_memory::map(const allocation& part, int slot, std::size_t bytes) {
  const CUdeviceptr address = base_ + (static_cast<std::size_t>(slot) * spacing_) + size_;
  check_driver(driver().map(address, bytes, 0, part.handle(), 0), "map GPU memory");
  mapped_.emplace_back(address, bytes);
  const CUmemAccessDesc access{kind_.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  check_driver(driver().set_access(address, bytes, &access, 1), "give this GPU access");
}

// The barriers leave at most one file in each port.
void mapped_memory::map_peers(const char* name, const allocation& mine, std::size_t bytes) {
  const std::size_t count = ports_.size();
  if (count == 1) return;
  const descriptor file = mine.to_file();
  const auto own = static_cast<std::size_t>(near_->rank());
  for (std::size_t step = 1; step < count; ++step) {
    const std::size_t to = (own + step) % count;
    const std::size_t from = (own + count - step) % count;
    for_peer(near_->members()[to], [&] { port_.send(file, ports_[to]); });
    near_->barrier({name});
    for_peer(near_->members()[from],
             [&] { map(allocation(port_.receive(ports_[from])), static_cast<int>(from), bytes); });
    near_->barrier({name});
  }
}

std::optional<int> mapped_memory::grow(const char* name, group& everyone, std::size_t new_size) {
  const std::size_t bytes = new_size - size_;
  const allocation mine(kind_, bytes);
  const std::vector<int> answers = everyone.gather_values({name}, mine.exists() ? 1 : 0);
  if (const auto full = std::ranges::find(answers, 0); full != answers.end()) {
    return static_cast<int>(full - answers.begin());
  }
  map(mine, near_->rank(), bytes);
  map_peers(name, mine, bytes);
  size_ = new_size;
  return std::nullopt;
}

}  // namespace tally::detail::shmem

// Messages between machines. MPI carries them, from a module that is loaded only when it is needed,
// so a program that runs on one machine neither links nor starts MPI.
#pragma once

#include <optional>
#include <tally/team.hpp>

namespace tally::detail {

// Messages from one PE to another on one channel keep their order.
enum class channel : std::uint8_t { collective, request, bulk, reply };

// A send or a receive under way. Its memory must last until it has finished.
struct transfer {
  alignas(8) std::byte handle[8];
};

// A failure of MPI ends the job, with MPI's own message.
class network {
 public:
  static constexpr int any_pe = -1;
  static constexpr std::size_t most_bytes = std::size_t{1} << 30;

  virtual ~network() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;
  [[nodiscard]] virtual bool allows_threads() const = 0;

  virtual transfer start_send(int pe, channel on, byte_view data) = 0;
  virtual transfer start_receive(int pe, channel on, std::span<std::byte> data) = 0;
  // It may be asked again once it has finished.
  virtual bool finished(transfer& under_way) = 0;
  // Returns the sender, if a message had come.
  virtual std::optional<int> try_receive(int pe, channel on, byte_string& message) = 0;

  // These are collective, and serve to start and to end.
  virtual int first_on_machine() = 0;
  virtual void gather(byte_view mine, void* all) = 0;
  virtual transfer start_barrier() = 0;

  virtual void abort(int status) = 0;
};

// What the module gives. It throws std::runtime_error for what a user can put right.
class mpi_module {
 public:
  virtual ~mpi_module() = default;

  // Returns whether it had to.
  virtual bool start() = 0;
  virtual void finalize() = 0;
  // Has MPI_Finalize call this first, whoever calls it. The last one given comes first.
  virtual void at_finalize(void (*hook)()) = 0;

  virtual std::unique_ptr<network> of_world() = 0;
  // `layout` is the program's mpi_layout, if its header knew that.
  virtual std::unique_ptr<network> of_communicator(const void* comm,
                                                   std::optional<std::size_t> layout) = 0;
};

// `why` says what needs it, for the message if there is none.
mpi_module& load_mpi(std::string_view why);

}  // namespace tally::detail

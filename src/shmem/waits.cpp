#include "shmem/waits.hpp"

#include <fmt/core.h>

#include "shmem/site.hpp"

namespace tally::detail::shmem {
namespace {

static_assert(SHMEM_CMP_EQ == tally_shmem::equal && SHMEM_CMP_NE == tally_shmem::not_equal &&
              SHMEM_CMP_GT == tally_shmem::greater && SHMEM_CMP_GE == tally_shmem::at_least &&
              SHMEM_CMP_LT == tally_shmem::less && SHMEM_CMP_LE == tally_shmem::at_most);

class watched {
 public:
  watched(site in, const watch& on)
      : in_(in), on_(&on), sign_(on.is_signed ? std::uint64_t{1} << ((8 * in.width()) - 1) : 0) {
    const argument ivars{on.label, on.ivars};
    locate(in, ivars, bytes_in(in, on.nelems), use::write);
    if (!tally_shmem::is_comparison(on.cmp)) {
      refuse(in, fmt::format("cmp = {} is none of the SHMEM_CMP_ constants", on.cmp));
    }
    if (on.nelems == 0) return;
    require_aligned(in, ivars, in.width());
    require_pointer(in, {"cmp_values", on.values});
  }

  [[nodiscard]] bool is_in(std::size_t k) const {
    return on_->status == nullptr || on_->status[k] == 0;
  }

  [[nodiscard]] bool has_any() const {
    for (std::size_t k = 0; k < on_->nelems; ++k) {
      if (is_in(k)) return true;
    }
    return false;
  }

  [[nodiscard]] std::uint64_t value(std::size_t k) const { return load(on_->ivars, k); }

  [[nodiscard]] bool satisfies(std::size_t k, std::uint64_t bits) const {
    return tally_shmem::compare(bits, on_->cmp, wanted(k), in_.width(), on_->is_signed);
  }

  [[nodiscard]] bool is_satisfied(std::size_t k) const {
    return is_in(k) && satisfies(k, value(k));
  }

  // Returns whether `look` came true.
  template <class Look>
  [[nodiscard]] bool look_for(patience how, const Look& look) const {
    if (look()) return true;
    const job& pes = running->pes;
    if (how == patience::test) {
      // The program is likely to be testing in a loop, and keeping the CPU from what it awaits.
      if (const auto chore = pes.chore.load()) chore();
      if (pes.crowded) std::this_thread::yield();
      return false;
    }
    const std::function<std::string()> remark = [this] { return describe(); };
    const call what{in_.title(), {}, &remark};
    for (waiter wait(pes, what, running->teams.world().members()); !look();) wait.pause();
    return true;
  }

 private:
  [[nodiscard]] std::uint64_t load(const void* array, std::size_t k) const {
    return with_word(in_.width(), [&]<class Word>(Word /*zero*/) -> std::uint64_t {
      return __atomic_load_n(static_cast<const Word*>(array) + k, __ATOMIC_ACQUIRE);
    });
  }

  [[nodiscard]] std::uint64_t wanted(std::size_t k) const {
    return load(on_->values, on_->value_for_each ? k : 0);
  }

  [[nodiscard]] std::string text_of(std::uint64_t bits) const {
    if (!on_->is_signed) return std::to_string(bits);
    return std::to_string(static_cast<std::int64_t>((bits ^ sign_) - sign_));
  }

  [[nodiscard]] std::string describe() const {
    constexpr std::array signs{"==", "!=", ">", ">=", "<", "<="};
    for (std::size_t k = 0; k < on_->nelems; ++k) {
      if (!is_in(k) || is_satisfied(k)) continue;
      return fmt::format(" for {}{} {} {}, and it is {}", on_->label,
                         on_->nelems > 1 ? fmt::format("[{}]", k) : "",
                         signs[static_cast<std::size_t>(on_->cmp - SHMEM_CMP_EQ)],
                         text_of(wanted(k)), text_of(value(k)));
    }
    return "";
  }

  site in_;
  const watch* on_;
  std::uint64_t sign_;
};

// A rotation could fall into step with a program that watches several arrays in turn.
std::size_t random_start(std::size_t count) {
  thread_local std::uint64_t calls = 0;
  return mix(mix(0, ++calls), 0) % count;
}

}  // namespace

bool all_satisfied(site in, const watch& on, patience how) {
  const watched all(in, on);
  std::size_t k = 0;
  return all.look_for(how, [&] {
    while (k < on.nelems && (!all.is_in(k) || all.is_satisfied(k))) ++k;
    return k == on.nelems;
  });
}

std::size_t any_satisfied(site in, const watch& on, patience how) {
  const watched all(in, on);
  if (!all.has_any()) return SIZE_MAX;
  std::size_t k = random_start(on.nelems);
  const bool found = all.look_for(how, [&] {
    for (std::size_t tried = 0; tried < on.nelems; ++tried) {
      if (all.is_satisfied(k)) return true;
      if (++k == on.nelems) k = 0;
    }
    return false;
  });
  return found ? k : SIZE_MAX;
}

std::size_t some_satisfied(site in, const watch& on, patience how, std::size_t* indices) {
  const watched all(in, on);
  if (!all.has_any()) return 0;
  require_pointer(in, {"indices", indices});
  std::size_t count = 0;
  const bool found = all.look_for(how, [&] {
    for (std::size_t k = 0; k < on.nelems; ++k) {
      if (all.is_satisfied(k)) indices[count++] = k;
    }
    return count > 0;
  });
  return found ? count : 0;
}

std::uint64_t await_value(site in, const watch& on) {
  const watched one(in, on);
  std::uint64_t seen = 0;
  const bool found = one.look_for(patience::wait, [&] {
    seen = one.value(0);
    return one.satisfies(0, seen);
  });
  return found ? seen : 0;
}

}  // namespace tally::detail::shmem

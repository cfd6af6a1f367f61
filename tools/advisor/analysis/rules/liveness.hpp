// Whether a loop's writes may be read once it has ended.
#pragma once

#include <unordered_map>

#include "analysis/tracing/traces.hpp"

namespace tally::advisor {

enum class later_use : std::uint8_t { never, out_of_sight, seen };

// The globals that some function reads before it has written them.
std::vector<bool> globals_read_on_entry(const traces& all);

class liveness {
 public:
  liveness(const traces& all, const trace& t, const std::vector<bool>& read_on_entry)
      : all_(all), t_(t), read_on_entry_(read_on_entry) {}

  // As the function of that name, but remembered.
  id covered_since(id read);
  later_use after(id loop, id root);

 private:
  struct reads_of_root {
    std::vector<id> positions;
    std::vector<id> earliest_cover;  // of the reads from each on
    std::vector<id> exposed_in;      // the loops where one may read an earlier iteration's value
  };

  reads_of_root& reads_of(id root);
  void find_covers(reads_of_root& reads);
  [[nodiscard]] bool is_out_of_sight(id root) const;

  const traces& all_;
  const trace& t_;
  const std::vector<bool>& read_on_entry_;
  table<id> covered_;
  std::unordered_map<id, reads_of_root> reads_;
};

}  // namespace tally::advisor

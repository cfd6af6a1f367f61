// tally_bins: the list of writers, and the calls on it.
#include <tally.h>

#include <mutex>

#include "c_interface/failure.hpp"
#include "c_interface/totals.hpp"

using namespace tally::detail::c_interface;

struct tally_bins {
  std::int64_t count = 0;
  mutable std::mutex turn;  // reading flushes the writers, so readers take turns too
  std::vector<std::unique_ptr<bin_writer>> writers;
  std::vector<bin_writer*> closed;
};

namespace {

constexpr const char* adding = "tally_bins_add";

template <class Out>
void store(const char* call, const tally_bins& bins, Out* out, old_values old) {
  require_array(call, out, bins.count);
  const std::scoped_lock lock(bins.turn);
  or_fail(adding, [&] {
    for (const auto& each : bins.writers) each->flush();
  });
  or_fail(call, [&] { store_totals(bins.writers, bins.count, out, old); });
}

}  // namespace

tally_bins* tally_bins_create(int64_t count) {
  require_count(__func__, count);
  return or_fail(__func__, [&] {
    auto bins = std::make_unique<tally_bins>();
    bins->count = count;
    return bins.release();
  });
}

void tally_bins_destroy(tally_bins* bins) { delete bins; }

int64_t tally_bins_count(const tally_bins* bins) { return bins->count; }

tally_bins_writer* tally_bins_open(tally_bins* bins) {
  return or_fail(__func__, [&] {
    std::unique_lock lock(bins->turn);
    if (!bins->closed.empty()) {
      bin_writer* const reused = bins->closed.back();
      bins->closed.pop_back();
      return reused;
    }
    lock.unlock();
    auto fresh = std::make_unique<bin_writer>(*bins, bins->count);
    lock.lock();
    return bins->writers.emplace_back(std::move(fresh)).get();
  });
}

void tally_bins_close(tally_bins_writer* writer) {
  auto* const closing = static_cast<bin_writer*>(writer);
  or_fail(adding, [&] { closing->flush(); });
  tally_bins& bins = closing->owner();
  const std::scoped_lock lock(bins.turn);
  or_fail(__func__, [&] { bins.closed.push_back(closing); });
}

void tally_detail_writer_full(tally_bins_writer* writer) {
  or_fail(adding, [&] { static_cast<bin_writer*>(writer)->flush(TALLY_DETAIL_WRITER_TERMS); });
}

void tally_bins_add_to(const tally_bins* bins, double* out) {
  store(__func__, *bins, out, old_values::add);
}

void tally_bins_add_to_float(const tally_bins* bins, float* out) {
  store(__func__, *bins, out, old_values::add);
}

void tally_bins_round_to(const tally_bins* bins, double* out) {
  store(__func__, *bins, out, old_values::overwrite);
}

void tally_bins_round_to_float(const tally_bins* bins, float* out) {
  store(__func__, *bins, out, old_values::overwrite);
}

void tally_bins_clear(tally_bins* bins) {
  const std::scoped_lock lock(bins->turn);
  or_fail(adding, [&] {
    for (const auto& each : bins->writers) each->clear();
  });
}

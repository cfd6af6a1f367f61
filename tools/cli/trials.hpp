// Divides trials and their samples among PEs, and sums each trial behind a progress bar.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <tally/exact.hpp>
#include <tally/team.hpp>

#include "progress.hpp"

namespace tally::cli {

// Cuts one PE's samples into parts that are short enough to keep its bar moving.
class pacer {
 public:
  pacer(index_t samples, bool shows_bar) : progress_(shows_bar), total_(samples) {}

  // Calls `add(part)` for parts of `indices`, each of which stands for `samples_each` samples.
  template <class Add>
  void in_parts(range indices, index_t samples_each, const Add& add) {
    constexpr index_t longest = index_t{1} << 30;
    constexpr double short_seconds = 0.02;
    while (indices.size() > 0) {
      const index_t count = std::clamp<index_t>(size_ / samples_each, 1, indices.size());
      const double start = seconds();
      add(range{indices.first, indices.first + count});
      if (seconds() - start < short_seconds) size_ = std::min(4 * size_, longest);
      indices.first += count;
      done_ += count * samples_each;
      progress_.show(static_cast<double>(done_) / static_cast<double>(total_));
    }
  }

  [[nodiscard]] double seconds() const { return progress_.seconds(); }

 private:
  progress_bar progress_;
  index_t total_;
  index_t size_ = index_t{1} << 24;
  index_t done_ = 0;
};

template <class T>
struct trial_sums {
  std::vector<T> of_trial;  // one, if there were no trials
  double seconds = 0;
};

// Each PE takes as many whole trials as the others: `sum_whole(trials)` gives their sums. Those
// left over, and a run without trials, are cut among all the PEs: `sum_part(trial, samples)` gives
// what an accumulator takes. It is collective, and PEs that differ in their `command` or their
// counts end the job.
template <class T, class Whole, class Part>
trial_sums<T> sum_trials(const team& pes, const std::string& command, index_t samples,
                         std::optional<index_t> trials, const Whole& sum_whole,
                         const Part& sum_part) {
  const std::string name = fmt::format("{} --samples {}{}", command, samples,
                                       trials ? fmt::format(" --trials {}", *trials) : "");
  detail::collective call(pes, name);
  call.agree();

  const index_t each = trials.value_or(0) / pes.size();
  const range cut{each * pes.size(), trials.value_or(1)};
  const range own_samples = pes.share(samples);
  pacer pace(each * samples + cut.size() * own_samples.size(), pes.rank() == 0);
  std::vector<T> sums;
  std::vector<accumulator<T>> parts;
  call.attempt([&] {
    pace.in_parts(pes.share(cut.first), samples, [&](range whole) {
      const std::vector<T> more = sum_whole(whole);
      sums.insert(sums.end(), more.begin(), more.end());
    });
    for (index_t trial = cut.first; trial < cut.last; ++trial) {
      accumulator<T>& sum = parts.emplace_back();
      pace.in_parts(own_samples, 1, [&](range part) { sum += sum_part(trial, part); });
    }
  });
  call.agree();

  if (each > 0 && pes.size() > 1) {
    const detail::byte_string all = call.gather_bytes(std::as_bytes(std::span(sums)));
    sums.resize(all.size() / sizeof(T));
    std::memcpy(sums.data(), all.data(), all.size());
  }
  for (accumulator<T>& sum : parts) {
    call.merge(sum, [](accumulator<T>& total, const accumulator<T>& part) { total += part; });
    sums.push_back(sum.value());
  }
  return {std::move(sums), pace.seconds()};
}

}  // namespace tally::cli

// What the reports of `tally tune` say alike.
#pragma once

#include "tune/tuning.hpp"

namespace tally::advisor {

// For JSON.
std::string_view key_of(standing verdict);
std::string_view key_of(race_finding finding);

enum class tone : std::uint8_t { good, doubtful, bad, plain };

// One line of the table. Its texts are not yet printable.
struct table_row {
  std::string name;
  std::string verdict;
  tone shade = tone::plain;
  std::string threads;
  std::string time;
  std::string speedup;
  std::optional<double> ratio;  // the speed-up, as a number
};

// The serial program, then each version.
std::vector<table_row> table_rows(const tuning& tuned);

struct version_note {
  std::string names;  // of the versions that it is true of
  std::string text;
};

std::vector<version_note> version_notes(const tuning& tuned, const advice& found);

// What was rewritten, what was not compared, and the warnings.
std::vector<std::string> general_notes(const tuning& tuned, const advice& found);

// The pick, and where it is kept.
std::string conclusion(const tuning& tuned);

}  // namespace tally::advisor

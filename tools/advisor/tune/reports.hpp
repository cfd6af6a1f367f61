// The results of `tally tune` as text. Each is valid UTF-8.
#pragma once

#include "report/report.hpp"
#include "tune/tuning.hpp"

namespace tally::advisor {

std::string terminal_report(const tuning& tuned, const advice& found, terminal_style style);

std::string json_report(const tuning& tuned, const advice& found);

// The page of `tally advise`, with a section on the versions.
std::string html_report(const tuning& tuned, const advice& found);

}  // namespace tally::advisor

// Whether other programs are taking the cores that a trial needs.
#pragma once

namespace tally::advisor {

// For a moment when nothing that this process started is running. False if it cannot tell.
bool is_short_of_cores(int threads);

}  // namespace tally::advisor

// Sets up the C library's heap for a run that builds large trees and soon ends.
#pragma once

namespace tally::advisor {

// Call it before any thread starts.
void prepare_heap();

}  // namespace tally::advisor

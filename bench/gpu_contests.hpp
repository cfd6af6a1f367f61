// The GPU's contests, by subject. The track must outlive them.
#pragma once

#include "track.hpp"

namespace tally::bench {

void enter_segments(track& t);
void enter_scatters(track& t);

}  // namespace tally::bench

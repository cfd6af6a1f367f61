#pragma once

#include <tally/team.hpp>

namespace tally::cli {

// Runs `work` on each PE. If it throws on any, this throws on all.
template <class Work>
void together(const team& pes, const Work& work) {
  detail::collective call(pes, "the start of the tally command");
  call.attempt(work);
  call.agree();
}

}  // namespace tally::cli

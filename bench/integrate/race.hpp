// The entrants of a contest on one Genz case.
#pragma once

#include "cases.hpp"
#include "contest.hpp"
#include "peers.hpp"

namespace tally::bench {

// Both results must be near the exact one.
inline entrants race(const genz_case& c, any on, const integration_options& options,
                     const std::function<peer_result()>& peer) {
  const auto ours = std::make_shared<integral<double>>();
  const auto theirs = std::make_shared<peer_result>();
  return {on_wall_clock([=] { *ours = c.integrate(on, options); }),
          on_wall_clock([=] { *theirs = peer(); }), [=] {
            return c.is_near(ours->value, ours->error) && c.is_near(theirs->value, theirs->error);
          }};
}

}  // namespace tally::bench

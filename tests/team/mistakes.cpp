// Usage: team_mistakes NAME. The last PE makes that mistake, which must end the job.
#include <cstdio>
#include <functional>
#include <map>
#include <tally/tally.hpp>

int main(int argc, char** argv) {
  const tally::team team = tally::world();
  const auto all = tally::across(team);
  const std::vector<double> doubles{1};
  const std::vector<float> floats{1};
  const std::vector<std::int32_t> narrow{1};
  const std::vector<std::int64_t> wide{1};

  using call = std::function<void()>;
  const call sum = [&] { (void)tally::sum(all, doubles); };
  const call least = [&] { (void)tally::reduce(all, wide, tally::minimum{}); };
  // What the others call, and what the last PE does.
  const std::map<std::string, std::pair<call, call>> mistakes{
      {"call", {sum, [&] { team.barrier(); }}},
      {"type", {sum, [&] { (void)tally::sum(all, floats); }}},
      {"reducer", {least, [&] { (void)tally::reduce(all, wide, tally::maximum{}); }}},
      {"width", {least, [&] { (void)tally::reduce(all, narrow, tally::minimum{}); }}},
      {"size", {[&] { (void)team.gather(1.0); }, [&] { (void)team.gather(1.0F); }}},
      {"exit", {sum, [] {}}}};

  const auto& [right, wrong] = mistakes.at(argc == 2 ? argv[1] : "");
  if (team.rank() == team.size() - 1) {
    wrong();
  } else {
    right();
    std::puts("the call returned");
  }
}

#include "rewrite/ranges.hpp"

namespace tally::advisor {
namespace {

class range_finder {
 public:
  range_finder(const footprint& print, const places& names) : print_(print), names_(names) {}

  std::optional<element_range> find(id area) {
    std::vector<ends> all;
    for (const use& each : print_.uses) {
      if (each.area != area) continue;
      const bool is_certain = each.is_certain && runs_in_full(each.counter);
      all.push_back({extreme(each.index, -1), extreme(each.index, 1), is_certain});
      if (!print_.is_invariant(all.back().low, names_) ||
          !print_.is_invariant(all.back().high, names_)) {
        return std::nullopt;
      }
    }
    const auto low = outermost(all, &ends::low, -1);
    const auto high = outermost(all, &ends::high, 1);
    if (!low || !high) return std::nullopt;
    return element_range{*low, *high, premises_};
  }

 private:
  struct ends {
    polynomial low;
    polynomial high;
    bool is_certain;
  };

  std::optional<polynomial> outermost(const std::vector<ends>& all, polynomial ends::* end,
                                      int sign) {
    const auto found = std::ranges::find_if(all, [&](const ends& best) {
      return best.is_certain && std::ranges::all_of(all, [&](const ends& other) {
               return is_proven((best.*end - other.*end) * sign);
             });
    });
    return found == all.end() ? std::nullopt : std::optional((*found).*end);
  }

  // Whether it can be a premise that no loop from this one outwards is ever empty.
  bool runs_in_full(id innermost) {
    if (innermost == none) return true;
    if (!runs_in_full(print_.counters[innermost].parent)) return false;
    const polynomial spare = print_.trips(innermost) - 1;
    if (print_.has_counter(spare)) return is_proven(extreme(spare, -1));
    if (!print_.is_invariant(spare, names_)) return false;
    if (const auto known = names_.number(spare)) return *known >= 0;
    assume(spare);
    return true;
  }

  void assume(const polynomial& p) {
    if (is_proven(p)) return;
    std::erase_if(premises_, [&](const polynomial& old) { return old.distance_from(p) >= 0; });
    premises_.push_back(p);
  }

  // The greatest value over all counters for a sign of 1, or the least for -1.
  polynomial extreme(polynomial p, int sign) {
    for (id c = print_.counters.count() - 1; c >= 0 && p.is_valid(); --c) {
      const counter& each = print_.counters[c];
      if (!p.has(each.symbol)) continue;
      const polynomial slope = p.quotient(polynomial::of(each.symbol));
      const int direction = sign_of(slope);
      if (direction == 0 || slope.has(each.symbol)) return unknown_number();
      const polynomial& end = direction == sign ? each.high : each.low;
      p = p + slope * (end - polynomial::of(each.symbol));
    }
    return p;
  }

  int sign_of(const polynomial& slope) {
    if (is_proven(slope)) return 1;
    if (is_proven(slope * -1)) return -1;
    // A stride, as `lda` is in `a[i * lda + j]`.
    const bool is_stride = slope.terms().size() == 1 && slope.terms()[0].coefficient > 0 &&
                           slope.constant() == 0 && print_.is_invariant(slope, names_);
    if (is_stride) assume(slope - 1);
    return is_stride ? 1 : 0;
  }

  [[nodiscard]] std::optional<std::int64_t> least_value(id symbol) const {
    std::optional<std::int64_t> least;
    for (const polynomial& premise : premises_) {
      const auto gap = polynomial::of(symbol).distance_from(names_.evaluated(premise));
      if (gap) least = std::max(least.value_or(*gap), *gap);
    }
    return least;
  }

  // That it is at least zero: it follows from one premise, or has no negative term once each
  // symbol counts from its least value.
  [[nodiscard]] bool is_proven(const polynomial& p) const {
    const polynomial now = names_.evaluated(p);
    const auto implies = [&](const polynomial& premise) {
      return now.distance_from(names_.evaluated(premise)) >= 0;
    };
    if (std::ranges::any_of(premises_, implies)) return true;
    if (!now.is_valid() || now.any_symbol([&](id s) { return !least_value(s); })) return false;
    const polynomial shifted =
        now.substitute([&](id s) { return polynomial::of(s) + least_value(s).value_or(0); });
    return shifted.is_valid() && shifted.constant() >= 0 &&
           std::ranges::all_of(shifted.terms(), [](const term& t) { return t.coefficient > 0; });
  }

  const footprint& print_;
  const places& names_;
  std::vector<polynomial> premises_;
};

}  // namespace

std::optional<element_range> range_of(id area, const footprint& print, const places& names) {
  return range_finder(print, names).find(area);
}

}  // namespace tally::advisor

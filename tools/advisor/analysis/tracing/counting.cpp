#include "analysis/tracing/counting.hpp"

namespace tally::advisor {
namespace {

// The locations that a loop writes, by root.
class written_set {
 public:
  written_set(const trace& t, const traced_loop& loop) : t_(t) {
    for (id i = loop.first_access; i < loop.end_access; ++i) {
      const access& a = t.accesses[i];
      if (a.writes()) written_.emplace_back(t.root_of(a.location), a.location);
    }
    std::ranges::sort(written_);
    written_.erase(std::ranges::unique(written_).begin(), written_.end());
  }

  [[nodiscard]] bool may_touch(id location) const {
    return std::ranges::any_of(
        std::ranges::equal_range(written_, t_.root_of(location), {}, &std::pair<id, id>::first),
        [&](const auto& write) { return t_.may_touch(write.second, location); });
  }

 private:
  const trace& t_;
  std::vector<std::pair<id, id>> written_;
};

bool operands_vary(const trace& t, id which, id loop) {
  const symbol& s = t.symbols[which];
  const auto varies = [&](id number) {
    return number != none && t.varies(t.numbers[number], loop);
  };
  switch (s.kind) {
    case symbol_kind::input:
      return false;
    case symbol_kind::load:
      return t.notes[which].rewritten_in != none || t.location_varies(s.left, loop) ||
             t.is_born_in(s.left, loop);
    case symbol_kind::distance:
      return t.location_varies(s.left, loop) || t.location_varies(s.right, loop);
    case symbol_kind::carried:
      return t.notes[which].equals == none || varies(t.notes[which].equals);
    default:
      return s.kind >= symbol_kind::iteration || varies(s.left) || varies(s.right) ||
             t.condition_varies(s.if_true, loop);
  }
}

// A symbol's operands come before it, so one pass does.
void mark_varying(trace& t, id loop) {
  std::optional<written_set> written;
  for (id s = t.loops[loop].first_symbol; s < t.symbols.count(); ++s) {
    symbol_notes& notes = t.notes[s];
    if (t.symbols[s].kind == symbol_kind::load && notes.rewritten_in == none) {
      if (!written) written.emplace(t, t.loops[loop]);
      if (written->may_touch(t.symbols[s].left)) notes.rewritten_in = loop;
    }
    if (notes.varies_in == none && operands_vary(t, s, loop)) notes.varies_in = loop;
  }
}

// Reads a loop's test as bounds on one counter.
class bounds_reader {
 public:
  bounds_reader(trace& t, id loop, std::span<const carried_number> carried)
      : t_(t), loop_(loop), carried_(carried) {}

  // Whether every part of the test is such a bound, or does not change.
  bool read(id fact) {
    if (fact == none) return true;
    const condition c = t_.conditions[fact];
    if (c.shape == condition::form::both) {
      const bool left_counts = read(c.left);
      return read(c.right) && left_counts;
    }
    if (!t_.condition_varies(fact, loop_)) {
      has_other_test_ = true;
      return true;
    }
    if (c.shape == condition::form::at_least_zero) return read_bound(c.left, false);
    return c.shape == condition::form::either && read_inequality(c);
  }

  [[nodiscard]] const carried_number* counter() const { return counter_; }
  [[nodiscard]] id implied() const { return implied_; }
  [[nodiscard]] id last_iteration() const { return has_other_test_ ? none : last_; }

 private:
  // `i != n` is `i < n` in a loop that counts up, since it ends.
  bool read_inequality(const condition& c) {
    const condition above = t_.conditions[c.left];
    const condition below = t_.conditions[c.right];
    if (above.shape != condition::form::at_least_zero || below.shape != above.shape ||
        t_.numbers[above.left] + t_.numbers[below.left] != polynomial(-2)) {
      return false;
    }
    return std::ranges::any_of(std::array{c.left, c.right}, [&](id side) {
      if (!read_bound(t_.conditions[side].left, true)) return false;
      implied_ = t_.both(implied_, side);
      return true;
    });
  }

  // `margin` is not negative while the loop runs, and must shrink with each step.
  bool read_bound(id number, bool needs_constant_step) {
    const polynomial margin = t_.numbers[number];
    const auto counter = std::ranges::find_if(carried_, [&](const carried_number& c) {
      return c.step != none && t_.symbol_varies(c.symbol, loop_) && margin.has(c.symbol);
    });
    if (counter == carried_.end() || (counter_ != nullptr && counter_ != &*counter)) return false;
    const polynomial at_top = polynomial::of(counter->symbol);
    const polynomial slope = margin.quotient(at_top);
    const polynomial rest = margin - slope * at_top;
    if (!slope.is_constant() || t_.varies(rest, loop_)) return false;

    const polynomial shrinks_by = t_.numbers[counter->step] * -slope.constant();
    if (shrinks_by.is_constant() ? shrinks_by.constant() <= 0 : needs_constant_step) return false;
    counter_ = &*counter;
    if (!shrinks_by.is_constant()) {
      implied_ = t_.both(implied_, t_.at_least_zero(shrinks_by - 1));
      has_other_test_ = true;
      return true;
    }
    id last = t_.number(rest + slope * t_.numbers[counter->initial]);
    last = floor_divide(t_, last, shrinks_by.constant());
    last_ = last_ == none ? last : calculate(t_, operation::minimum, last_, last);
    return true;
  }

  trace& t_;
  id loop_;
  std::span<const carried_number> carried_;
  const carried_number* counter_ = nullptr;
  id implied_ = none;
  id last_ = none;
  bool has_other_test_ = false;
};

void find_steps(trace& t, id loop, std::span<carried_number> carried) {
  for (const carried_number& c : carried) {
    if (c.final != none && t.numbers[c.final] == polynomial::of(c.symbol)) {
      t.notes[c.symbol].equals = c.initial;
    }
  }
  mark_varying(t, loop);
  const polynomial iteration = polynomial::of(t.loops[loop].iteration);
  for (carried_number& c : carried) {
    if (c.final == none) continue;
    const polynomial step = t.numbers[c.final] - polynomial::of(c.symbol);
    const polynomial at_top = t.numbers[c.initial] + step * iteration;
    if (!at_top.is_valid() || t.varies(step, loop)) continue;
    c.step = t.number(step);
    t.notes[c.symbol].equals = t.number(at_top);
  }
}

}  // namespace

void count_loop(trace& t, id loop, std::span<carried_number> carried, const test& goes_on,
                bool tests_last) {
  find_steps(t, loop, carried);
  bounds_reader bounds(t, loop, carried);
  const bool is_all_bounds = bounds.read(goes_on.if_true) && goes_on.is_exact;
  traced_loop& l = t.loops[loop];
  for (const carried_number& c : carried) {
    const bool steps = c.step != none && t.symbol_varies(c.symbol, loop);
    if (steps && &c != bounds.counter()) l.stepped.push_back(c.root);
  }
  if (bounds.counter() == nullptr) return;
  l.counter = bounds.counter()->root;
  l.count = is_all_bounds ? trip_count::known : trip_count::cut_short;
  // Only a loop with no other way out must move towards its bound.
  if (!is_all_bounds || tests_last || l.exit != none) return;
  l.bounds = bounds.implied();
  l.last_iteration = bounds.last_iteration();
}

}  // namespace tally::advisor

// Equations are solved by Euclid's algorithm on their columns, and inequalities by Fourier-Motzkin
// elimination, with the real and dark shadows of Pugh's Omega test. A file asks this thousands of
// tiny questions, so all of it is in machine integers, and overflow makes the answer unsure.
#include "analysis/algebra/integer_system.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace tally::advisor {
namespace {

// Column 0 is the constant.
using row = short_list<std::int64_t, 16>;
using rows = std::vector<row>;

constexpr std::size_t most_rows = 400;
constexpr int most_systems = 1000;

std::int64_t floor_divide(std::int64_t a, std::int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

std::int64_t common_factor(const row& r) {
  std::int64_t factor = 0;
  for (std::size_t i = 1; i < r.size() && factor != 1; ++i) {
    if (r[i] != 0) factor = std::abs(r[i]) == 1 ? 1 : std::gcd(factor, r[i]);
  }
  return factor;
}

class conjunction {
 public:
  conjunction(rows equations, rows inequalities, bool dark)
      : equations_(std::move(equations)), inequalities_(std::move(inequalities)), dark_(dark) {}

  // The real shadow can only gain solutions, and the dark one only lose them.
  solvable solve() {
    bool holds = true;
    while (holds && !overflowed_ && !equations_.empty()) holds = remove_equation();
    holds = holds && tighten();
    while (holds && !overflowed_ && !inequalities_.empty()) {
      eliminate(cheapest_column());
      holds = tighten();
    }
    if (overflowed_) return solvable::unsure;
    if (holds) return is_exact_ || dark_ ? solvable::yes : solvable::unsure;
    return is_exact_ || !dark_ ? solvable::no : solvable::unsure;
  }

 private:
  std::int64_t combine(std::int64_t a, std::int64_t x, std::int64_t b, std::int64_t y) {
    constexpr std::int64_t limit = std::int64_t{1} << 60;
    std::int64_t left = 0;
    std::int64_t right = 0;
    if (__builtin_mul_overflow(a, x, &left) || __builtin_mul_overflow(b, y, &right) ||
        left > limit || left < -limit || right > limit || right < -limit) {
      overflowed_ = true;
      return 0;
    }
    return left + right;
  }

  void for_each_row(auto&& change) {
    for (row& r : equations_) change(r);
    for (row& r : inequalities_) change(r);
  }

  // One step of removing the last equation. False if it has no solution.
  bool remove_equation() {
    row equation = equations_.back();
    const std::int64_t factor = common_factor(equation);
    if (factor == 0) {
      equations_.pop_back();
      return equation[0] == 0;
    }
    if (equation[0] % factor != 0) return false;
    std::size_t pivot = 0;
    for (std::size_t i = 0; i < equation.size(); ++i) {
      equation[i] /= factor;
      const bool is_least = pivot == 0 || std::abs(equation[i]) < std::abs(equation[pivot]);
      if (i > 0 && equation[i] != 0 && is_least) pivot = i;
    }
    // A change of variable leaves each other coefficient its remainder by the pivot's.
    const std::int64_t divisor = equation[pivot];
    for (std::int64_t& c : equation) c /= divisor;
    equation[pivot] = std::abs(divisor) == 1 ? 1 : 0;
    for_each_row([&](row& r) {
      const std::int64_t times = r[pivot];
      if (times == 0) return;
      for (std::size_t i = 0; i < r.size(); ++i) r[i] = combine(1, r[i], -times, equation[i]);
    });
    return true;
  }

  // Rounds each inequality, and keeps the strongest of parallel ones. False if one cannot hold.
  bool tighten() {
    std::size_t kept = 0;
    for (row& r : inequalities_) {
      const std::int64_t factor = common_factor(r);
      if (factor == 0 && r[0] < 0) return false;
      if (factor == 0) continue;
      if (factor > 1) {
        for (std::int64_t& c : r) c = floor_divide(c, factor);
      }
      const auto end = inequalities_.begin() + static_cast<std::ptrdiff_t>(kept);
      const auto twin = std::find_if(inequalities_.begin(), end, [&](const row& other) {
        return std::equal(r.begin() + 1, r.end(), other.begin() + 1);
      });
      if (twin != end) {
        (*twin)[0] = std::min((*twin)[0], r[0]);
      } else if (++kept; &*end != &r) {
        *end = r;
      }
    }
    inequalities_.resize(kept);
    overflowed_ = overflowed_ || kept > most_rows;
    return true;
  }

  // Exact eliminations come first, and of them the one that makes the fewest rows.
  [[nodiscard]] std::size_t cheapest_column() const {
    std::size_t best = 0;
    std::pair<bool, int> least{};
    for (std::size_t column = 1; column < inequalities_[0].size(); ++column) {
      std::array<int, 2> bounds{};
      std::array<bool, 2> is_steep{};
      for (const row& r : inequalities_) {
        if (r[column] == 0) continue;
        const std::size_t side = r[column] > 0 ? 0 : 1;
        ++bounds[side];
        is_steep[side] = is_steep[side] || std::abs(r[column]) > 1;
      }
      if (bounds[0] + bounds[1] == 0) continue;
      const std::pair cost(is_steep[0] && is_steep[1], bounds[0] * bounds[1]);
      if (cost.second == 0) return column;
      if (best == 0 || cost < least) std::tie(best, least) = std::pair(column, cost);
    }
    return best;
  }

  void eliminate(std::size_t column) {
    const std::size_t count = inequalities_.size();
    for (std::size_t lower = 0; lower < count; ++lower) {
      const std::int64_t a = inequalities_[lower][column];
      for (std::size_t upper = 0; a > 0 && upper < count; ++upper) {
        const std::int64_t b = -inequalities_[upper][column];
        if (b <= 0) continue;
        row sum = inequalities_[lower];
        for (std::size_t i = 0; i < sum.size(); ++i) {
          sum[i] = combine(b, sum[i], a, inequalities_[upper][i]);
        }
        is_exact_ = is_exact_ && (a == 1 || b == 1);
        if (dark_) sum[0] = combine(1, sum[0], 1 - a, b - 1);
        inequalities_.push_back(std::move(sum));
      }
    }
    std::erase_if(inequalities_, [&](const row& r) { return r[column] != 0; });
    overflowed_ = overflowed_ || inequalities_.size() > 8 * most_rows;
  }

  rows equations_;
  rows inequalities_;
  bool dark_;
  bool is_exact_ = true;
  bool overflowed_ = false;
};

// Depth first through the choices, dropping a branch once what it has assumed cannot hold.
class search {
 public:
  void assume(const formula& f) {
    if (f.shape == formula::form::all) {
      for (const formula& part : f.parts) assume(part);
    } else if (f.shape == formula::form::any) {
      choices_.push_back(&f);
    } else if (f.operand.is_valid()) {
      atoms_.push_back(&f);
    }
  }

  solvable from(std::size_t choice) {
    if (--budget_ < 0) return solvable::unsure;
    const solvable so_far = solve_atoms(false);
    if (so_far == solvable::no) return so_far;
    if (choice == choices_.size()) return so_far == solvable::yes ? so_far : solve_atoms(true);
    const auto [atom_count, choice_count] = std::pair(atoms_.size(), choices_.size());
    solvable best = solvable::no;
    for (const formula& option : choices_[choice]->parts) {
      assume(option);
      best = std::max(best, from(choice + 1));
      atoms_.resize(atom_count);
      choices_.resize(choice_count);
      if (best == solvable::yes) break;
    }
    return best;
  }

 private:
  [[nodiscard]] solvable solve_atoms(bool dark) const {
    short_list<monomial, 16> columns;
    for (const formula* atom : atoms_) {
      for (const term& t : atom->operand.terms()) {
        if (std::ranges::find(columns, t.symbols) == columns.end()) columns.push_back(t.symbols);
      }
    }
    rows equations;
    rows inequalities;
    inequalities.reserve(2 * atoms_.size());
    for (const formula* atom : atoms_) {
      rows& list = atom->shape == formula::form::zero ? equations : inequalities;
      row& r = list.emplace_back(columns.size() + 1, 0);
      r[0] = atom->operand.constant();
      for (const term& t : atom->operand.terms()) {
        r[1 + std::size_t(std::ranges::find(columns, t.symbols) - columns.begin())] = t.coefficient;
      }
    }
    return conjunction(std::move(equations), std::move(inequalities), dark).solve();
  }

  short_list<const formula*, 32> atoms_;
  short_list<const formula*, 8> choices_;
  int budget_ = most_systems;
};

}  // namespace

solvable solve(const formula& question, const formula& facts) {
  search all;
  all.assume(question);
  all.assume(facts);
  return all.from(0);
}

}  // namespace tally::advisor

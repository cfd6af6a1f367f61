// Gives each value a row. The row freed last is taken first, so that few are touched.
#include <algorithm>

#include "formula/passes.hpp"
#include "formula/program.hpp"

namespace tally::cli {
namespace {

class assembler {
 public:
  explicit assembler(const tree& simplified)
      : nodes_(simplified.nodes),
        results_(simplified.results),
        rows_(nodes_.size()),
        reads_left_(nodes_.size()) {
    for (node_id id = 0; id < nodes_.size(); ++id) {
      if (nodes_[id].op == operation::variable) rows_[id] = {row::area::x, nodes_[id].dimension};
    }
  }

  program assemble(const std::vector<pass>& passes) {
    for (const pass& p : passes) {
      for (const node_id id : p.inputs) ++reads_left_[id];
    }
    for (const pass& p : passes) emit(p);
    // What remains is the results that are leaves, or repeat an earlier one.
    for (std::size_t v = 0; v < results_.size(); ++v) {
      const row target{row::area::out, v};
      const node_id id = results_[v];
      if (nodes_[id].is_constant()) {
        fill(target, nodes_[id].value);
      } else if (rows_[id] != target) {
        code_.instructions.push_back({fused_kernels(0, 0), {rows_[id]}, {}, target});
      }
    }
    return std::move(code_);
  }

 private:
  row take_row() {
    if (free_.empty()) return {row::area::scratch, code_.scratch_rows++};
    const row taken = free_.back();
    free_.pop_back();
    return taken;
  }

  void fill(row target, double value) {
    code_.instructions.push_back({fill_kernels(), {}, {value}, target});
  }

  void emit(const pass& p) {
    instruction next{.kernels = p.kernels, .constants = p.constants};
    std::vector<row> finished;
    for (std::size_t i = 0; i < p.inputs.size(); ++i) {
      const node_id id = p.inputs[i];
      // Writing a constant anew for each use costs less cache than keeping it.
      const bool constant = nodes_[id].is_constant();
      if (constant) {
        rows_[id] = take_row();
        fill(rows_[id], nodes_[id].value);
      }
      next.inputs.at(i) = rows_[id];
      const bool last_read = constant || --reads_left_[id] == 0;
      if (last_read && rows_[id].in == row::area::scratch) finished.push_back(rows_[id]);
    }
    const auto v =
        static_cast<std::size_t>(std::ranges::find(results_, p.result) - results_.begin());
    next.output = rows_[p.result] = v < results_.size() ? row{row::area::out, v} : take_row();
    code_.instructions.push_back(next);
    free_.insert(free_.end(), finished.begin(), finished.end());
  }

  std::span<const node> nodes_;
  std::span<const node_id> results_;
  std::vector<row> rows_;
  std::vector<int> reads_left_;
  std::vector<row> free_;
  program code_;
};

}  // namespace

program assemble(const tree& simplified) {
  return assembler(simplified).assemble(choose_passes(simplified));
}

}  // namespace tally::cli

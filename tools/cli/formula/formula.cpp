#include "formula/formula.hpp"

#include "formula/parser.hpp"
#include "formula/program.hpp"

namespace tally::cli {

struct formula::compiled {
  tree parsed;
  tree simplified;
  program code;
};

double parse_constant(std::string_view what, std::string_view text) {
  return parse_value({what, text}, 0, text.size(), {});
}

formula::formula(std::string_view text, const std::vector<variable>& variables) {
  const source input{"formula", text};
  compiled made;
  made.parsed = parse_formula(input, variables);
  made.simplified = simplify(made.parsed);
  made.code = assemble(made.simplified);
  if (made.code.scratch_rows > max_scratch_rows) {
    input.fail(
        0, "it keeps more than {} values at once: shorten it, or call tally::integrate from C++",
        max_scratch_rows);
  }
  compiled_ = std::make_shared<const compiled>(std::move(made));
}

int formula::values() const { return static_cast<int>(compiled_->parsed.results.size()); }

void formula::evaluate(const double* x, int count, double* out) const {
  execute(compiled_->code, x, count, out);
}

std::string formula::cuda_source() const { return write_cuda(compiled_->simplified); }

std::string formula::canonical() const { return write_canonical(compiled_->parsed); }

}  // namespace tally::cli

#include <fmt/core.h>

#include "rewrite/directives.hpp"
#include "rewrite/writers.hpp"

namespace tally::advisor {
namespace {

// As in `double f(double), g(double);`.
bool shares_statement(const syntax& written, const declaration_syntax& declared) {
  return std::ranges::any_of(written.declarations, [&](const auto& others) {
    return std::ranges::any_of(others.second, [&](const declaration_syntax& other) {
      return other.statement == declared.statement && other.name != declared.name;
    });
  });
}

editor marks_for(const loop_job& job, const std::string& key, bool is_function) {
  editor marks(job.all.found.files);
  const bool is_acc = job.options.to == target::acc;
  for (const declaration_syntax& declared : job.all.written.declarations_of(key)) {
    const span& where = declared.statement;
    // OpenMP finds what a file defines for itself, and a function's own statics go with it.
    if (!is_acc && (where.file == none || declared.is_local)) continue;
    if (where.file == none) {
      throw cannot_rewrite(fmt::format(
          "`{}` must be marked for the GPU, but a macro declares it: write it out", declared.name));
    }
    if (is_marked_for_device(job.all, declared, is_acc ? "acc" : "omp")) continue;
    if (!is_acc) {
      marks.insert_before(where, {"#pragma omp declare target"});
      marks.insert_after(where, {"#pragma omp end declare target"});
    } else if (is_function && shares_statement(job.all.written, declared)) {
      marks.insert_after(where, {fmt::format("#pragma acc routine({}) seq", declared.name)});
    } else if (is_function) {
      marks.insert_before(where, {"#pragma acc routine seq"});
    } else if (!job.all.text(where).starts_with("extern")) {
      marks.insert_after(where, {fmt::format("#pragma acc declare copyin({})", declared.name)});
    }
  }
  return marks;
}

}  // namespace

void mark_for_device(loop_job& job) {
  std::map<std::string, bool> keys;
  for (const id callee : job.all.called_from(job.loop.function, job.advised.where)) {
    const auto written = job.all.written.functions.find(callee);
    if (written == job.all.written.functions.end()) continue;
    const function_syntax& function = written->second;
    if (function.is_lambda || !function.host_only.empty()) {
      throw cannot_rewrite(fmt::format(
          "it calls {}, which tally cannot put on a GPU: use --target omp",
          function.is_lambda ? "a lambda"
                             : fmt::format("`{}`, with {}", job.all.code.functions[callee].name,
                                           function.host_only)));
    }
    if (function.is_of_unmappable_class) {
      throw cannot_rewrite(
          fmt::format("it calls `{}`, of a class with static members or virtual functions, which "
                      "GCC cannot send: use --target omp",
                      job.all.code.functions[callee].name));
    }
    if (function.is_member && job.options.to == target::acc) {
      throw cannot_rewrite(fmt::format(
          "it calls `{}`, and GCC's OpenACC marks no member function: use --target omp-gpu",
          job.all.code.functions[callee].name));
    }
    keys[function.key] = true;
    for (const auto& [key, global] : function.globals) keys[key] = false;
  }
  // Declarators that share a statement get one mark.
  for (const auto& [key, is_function] : keys) job.changes.merge(marks_for(job, key, is_function));
}

}  // namespace tally::advisor

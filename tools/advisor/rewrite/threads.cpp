#include <fmt/format.h>
#include <fmt/ranges.h>

#include "rewrite/extents.hpp"
#include "rewrite/updates.hpp"
#include "rewrite/writers.hpp"

namespace tally::advisor {
namespace {

// A clause puts each thread's copy of an array on its stack, which may be as small as 2 MiB.
constexpr std::int64_t small_array = 4096;
constexpr std::int64_t largest_array_on_stack = 200'000;
// An atomic update costs about as much as clearing and merging this many elements.
constexpr std::int64_t elements_per_atomic = 16;
// Fewer iterations than this leave the threads of a large machine unevenly loaded.
constexpr std::int64_t few_iterations = 32;

class thread_writer {
 public:
  explicit thread_writer(loop_job& job) : job_(job) {}

  void write() {
    add_privates(job_, clauses_);
    for (const scratch& each : job_.scratches) add_scratch(each);
    for (const reduction& each : job_.reductions) {
      if (job_.options.to == target::tally) {
        reduce_exactly(each);
      } else if (each.is_scalar) {
        reduce_scalar(each);
      } else {
        reduce_array(each);
      }
    }
    make_atomic(job_, atomic_);
    if (has_array_copy_ && atomic_.empty() && job_.strays.empty() && depth() == 1)
      hoist_outer_elements(job_);
    share_the_rest();
    if (!copies_.empty()) {
      job_.before.push_back(fmt::format("if (!{}) {} = 1;", fmt::join(copies_, " || !"), threads_));
    }
    if (start_.empty()) {
      write_combined();
    } else {
      write_region();
    }
  }

 private:
  void reduce_scalar(const reduction& r) {
    const strategy by = job_.options.by;
    const std::string no_clause = hindrance_to_clause(job_, r);
    const std::string no_copy = hindrance_to_copying(job_, r);
    if (by == strategy::builtin && !no_clause.empty()) refuse_strategy(job_, no_clause);
    if (by == strategy::private_copies && !no_copy.empty()) refuse_strategy(job_, no_copy);
    if (by <= strategy::builtin && no_clause.empty()) {
      add_reduction_clause(job_, r, clauses_);
    } else if (by != strategy::atomic && no_copy.empty()) {
      copy_scalar(r);
    } else {
      atomic_.push_back(&r);
    }
  }

  [[nodiscard]] std::string hindrance_to_array(const reduction& r) const {
    const std::string why = hindrance_to_copying(job_, r);
    return why.empty() ? job_.hindrance_to_renaming(job_.holder_of(r.uses[0]->area)) : why;
  }

  // How many updates there are, if every loop around them has a constant count.
  [[nodiscard]] std::optional<std::int64_t> updates_of(const reduction& r) const {
    polynomial total;
    for (const use* each : r.uses) {
      if (each->writes()) total = total + job_.print.passes(each->counter);
    }
    return job_.names.number(total);
  }

  strategy choose_for_array(const reduction& r) {
    if (!hindrance_to_array(r).empty()) return strategy::atomic;
    const auto assumed = job_.lengths;
    const std::optional<extent> size = find_extent(job_, r.uses[0]->area, true);
    job_.lengths = assumed;
    if (!size) return strategy::atomic;
    if (!size->fixed) return strategy::private_copies;
    const bool is_flat = std::ranges::none_of(r.uses, &use::is_inside);
    if (*size->fixed <= small_array && is_flat && r.kind <= value_kind::other_number) {
      return strategy::builtin;
    }
    const bool is_sparse =
        *size->fixed > elements_per_atomic * updates_of(r).value_or(*size->fixed);
    return is_sparse ? strategy::atomic : strategy::private_copies;
  }

  void reduce_array(const reduction& r) {
    const strategy by =
        job_.options.by == strategy::automatic ? choose_for_array(r) : job_.options.by;
    if (by == strategy::atomic) {
      atomic_.push_back(&r);
      return;
    }
    if (const std::string why = hindrance_to_array(r); !why.empty()) refuse_strategy(job_, why);
    has_array_copy_ = true;
    if (by == strategy::builtin) {
      reduce_section(r);
    } else {
      copy_array(r);
    }
  }

  // Declares how many numbers an array has, even if it has rows.
  std::string declare_count(const reduction& r, const extent& size) {
    const std::string count = job_.fresh(r.name, "_count");
    const std::string array = job_.names.spell(r.uses[0]->area);
    const std::string value =
        r.uses[0]->is_inside
            ? fmt::format("({}) * (sizeof {}[0] / sizeof({}))", size.count, array, r.type)
            : size.count;
    job_.before.push_back(fmt::format("const long {} = {};", count, value));
    return count;
  }

  [[nodiscard]] std::string first_number(const reduction& r) const {
    const std::string first = job_.first_element(r.uses[0]->area);
    return r.uses[0]->is_inside ? fmt::format("({} *){}", r.type, first) : first;
  }

  void reduce_section(const reduction& r) {
    const id area = r.uses[0]->area;
    const id holder = job_.holder_of(area);
    const extent size = require_extent(job_, area, true);
    if (r.kind > value_kind::other_number) refuse_strategy(job_, hindrance_to_clause(job_, r));
    if (size.fixed > largest_array_on_stack) {
      refuse_strategy(job_, fmt::format("a copy of `{}` would overflow a thread's stack", r.name));
    }
    if (!size.fixed) {
      job_.assumptions.push_back(fmt::format("a copy of `{}` fits on each thread's stack", r.name));
    }
    std::string name = job_.names.spell(area);
    const bool is_variable = job_.names.areas[area].parent == holder &&
                             !job_.has_class_type(holder) &&
                             job_.names.areas[holder].shape == area::form::variable;
    if (is_variable) {
      clauses_.variables.insert(job_.names.variable_of(area));
    } else {
      const std::string first = job_.first_element(area);
      job_.before.push_back(
          fmt::format("{} = {};", pointer_to(r, name = job_.fresh(r.name, "_all")), first));
      job_.rename(holder, name);
    }
    if (!is_variable || job_.names.areas[area].shape != area::form::elements) {
      const std::string count = job_.fresh(r.name, "_count");
      job_.before.push_back(fmt::format("const long {} = {};", count, size.count));
      clauses_.firstprivate.push_back(count);
      name += fmt::format("[0:{}]", count);
    }
    clauses_.reduced[spelling(r.op)].push_back(name);
  }

  [[nodiscard]] std::string pointer_to(const reduction& r, const std::string& name) const {
    if (!r.uses[0]->is_inside) return fmt::format("{} *{}", type_of(job_, r), name);
    return fmt::format("__typeof__(&{}[0]) {}", job_.names.spell(r.uses[0]->area), name);
  }

  // The first thread needs no copy, so the loop can still run if there is no memory for any.
  std::string declare_copies(std::string_view name, const std::string& type,
                             const std::string& count) {
    if (threads_.empty()) {
      job_.include("omp.h");
      job_.include("stdlib.h");
      threads_ = job_.fresh("threads");
      thread_ = job_.fresh("thread");
      job_.before.push_back(fmt::format("int {} = omp_get_max_threads();", threads_));
      start_.insert(start_.begin(), fmt::format("const int {} = omp_get_thread_num();", thread_));
    }
    const std::string copies = copies_.emplace_back(job_.fresh(name, "_copies"));
    job_.before.push_back(fmt::format("{0} *{1} = ({0} *)malloc(sizeof({0}) * {2}({3} - 1));", type,
                                      copies, count.empty() ? "" : count + " * ", threads_));
    job_.after.push_back(fmt::format("free({});", copies));
    clauses_.firstprivate.push_back(copies);
    if (!count.empty()) clauses_.firstprivate.push_back(count);
    return copies;
  }

  // Begins a loop over the threads that have a copy.
  std::string each_copy() {
    if (other_.empty()) {
      other_ = job_.fresh("copy");
      team_ = job_.fresh("copies");
      start_.push_back(fmt::format("const int {} = omp_get_num_threads() - 1;", team_));
    }
    return fmt::format("for (int {0} = 0; {0} < {1}; {0}++)", other_, team_);
  }

  void copy_scalar(const reduction& r) {
    const std::string place = place_of(job_, r);
    const std::string type = type_of(job_, r);
    const std::string copies = declare_copies(r.name, type, "");
    const std::string own = job_.fresh(r.name, "_own");
    start_.push_back(fmt::format("{} {} = {};", type, own, start_of(r.op, place)));
    redirect(job_, r, own);
    append(end_, {fmt::format("if ({} > 0) {}[{} - 1] = {};", thread_, copies, thread_, own),
                  "#pragma omp barrier", fmt::format("if ({} == 0) {{", thread_),
                  "  " + combined(r.op, place, own)});
    const std::string loop = each_copy();
    append(end_, {fmt::format("  {} {}", loop,
                              combined(r.op, place, fmt::format("{}[{}]", copies, other_))),
                  "}"});
  }

  void copy_array(const reduction& r) {
    const id area = r.uses[0]->area;
    const std::string type = type_of(job_, r);
    const std::string count = declare_count(r, require_extent(job_, area, true));
    const std::string whole = job_.fresh(r.name, "_all");
    job_.before.push_back(fmt::format("{} *{} = {};", type, whole, first_number(r)));
    clauses_.firstprivate.push_back(whole);
    const std::string copies = declare_copies(r.name, type, count);
    const std::string own = job_.fresh(r.name, "_own");
    if (element_.empty()) element_ = job_.fresh("element");
    const std::string each = fmt::format("for (long {0} = 0; {0} < {1}; {0}++)", element_, count);
    const std::string target = fmt::format("{}[{}]", whole, element_);
    append(start_, {fmt::format("{0} *{1} = {2} == 0 ? {3} : {4} + ({2} - 1) * {5};", type, own,
                                thread_, whole, copies, count),
                    fmt::format("if ({} > 0)", thread_),
                    fmt::format("  {} {}[{}] = {};", each, own, element_, start_of(r.op, target))});
    if (starts_from_whole(r.op)) start_.emplace_back("#pragma omp barrier");
    std::string name = own;
    if (r.uses[0]->is_inside) {
      name = job_.fresh(r.name, "_rows");
      start_.push_back(fmt::format("{} = (__typeof__({})){};", pointer_to(r, name), name, own));
    }
    job_.rename(job_.holder_of(area), name);
    const std::string loop = each_copy();
    const std::string part = fmt::format("{}[{} * {} + {}]", copies, other_, count, element_);
    append(end_, {"#pragma omp for schedule(static)", each, "  " + loop,
                  "    " + combined(r.op, target, part)});
  }

  void add_scratch(const scratch& s) {
    const std::string place = job_.names.spell(s.area);
    const std::string own = job_.fresh(s.name, "_own");
    if (!job_.names.areas[s.area].has_elements()) {
      start_.push_back(fmt::format("__typeof__({}) {};", place, own));
      job_.rename(s.area, own);
      return;
    }
    const std::string count = job_.fresh(s.name, "_count");
    job_.before.push_back(
        fmt::format("const long {} = {};", count, require_extent(job_, s.area, true).count));
    const std::string type = fmt::format("__typeof__({}[0])", place);
    const std::string copies = declare_copies(s.name, type, count);
    start_.push_back(fmt::format("{0} *{1} = {2} == 0 ? {3} : {4} + ({2} - 1) * {5};", type, own,
                                 thread_, job_.first_element(s.area), copies, count));
    job_.rename(job_.holder_of(s.area), own);
  }

  // Integers give one result in any order. So do extremes, once ties of 0 and -0 go by position.
  void reduce_exactly(const reduction& r) {
    const bool is_sum = r.op == operation::add || r.op == operation::multiply;
    if (r.kind == value_kind::integer || is_logical(r.op)) {
      r.is_scalar ? reduce_scalar(r) : reduce_array(r);
      return;
    }
    if (r.op == operation::multiply || r.kind > value_kind::binary64) {
      refuse_strategy(job_, fmt::format("`{}` is not a sum of `float` or `double`", r.name));
    }
    const std::string why =
        is_sum || r.is_scalar ? hindrance_to_copying(job_, r) : hindrance_to_array(r);
    if (!why.empty()) refuse_strategy(job_, why);
    if (!is_sum) {
      keeps_order_ = true;
      r.is_scalar ? copy_scalar(r) : copy_array(r);
      return;
    }
    job_.include("tally.h");
    r.is_scalar ? sum_scalar(r) : sum_array(r);
  }

  static const char* type_suffix(const reduction& r) {
    return r.kind == value_kind::binary32 ? "_float" : "";
  }

  void sum_scalar(const reduction& r) {
    const std::string place = place_of(job_, r);
    const std::string total = shared_.emplace_back(job_.fresh(r.name, "_total"));
    const std::string own = job_.fresh(r.name, "_own");
    for (const auto& [name, code] : {std::pair(total, &job_.before), std::pair(own, &start_)}) {
      append(*code, {fmt::format("tally_accumulator {};", name),
                     fmt::format("tally_accumulator_init(&{});", name)});
    }
    job_.before.push_back(fmt::format("tally_accumulator_add(&{}, {});", total, place));
    call_for_terms(job_, r, "tally_accumulator_add", "&" + own, "");
    append(end_, {"#pragma omp critical(tally_merge)",
                  fmt::format("tally_accumulator_merge(&{}, &{});", total, own)});
    job_.after.push_back(
        fmt::format("{} = tally_accumulator_value{}(&{});", place, type_suffix(r), total));
  }

  void sum_array(const reduction& r) {
    const std::string count = declare_count(r, require_extent(job_, r.uses[0]->area, true));
    const std::string bins = clauses_.firstprivate.emplace_back(job_.fresh(r.name, "_bins"));
    const std::string own = job_.fresh(r.name, "_own");
    const std::string first = first_number(r);
    job_.before.push_back(fmt::format("tally_bins *{} = tally_bins_create({});", bins, count));
    start_.push_back(fmt::format("tally_bins_writer *{} = tally_bins_open({});", own, bins));
    call_for_terms(job_, r, "tally_bins_add", own, first);
    append(job_.after, {fmt::format("tally_bins_add_to{}({}, {});", type_suffix(r), bins, first),
                        fmt::format("tally_bins_destroy({});", bins)});
  }

  // A copy of a number or a pointer that is only read can stay in a register.
  void share_the_rest() {
    for (const outer_variable& each : job_.written.outer) {
      if (clauses_.variables.contains(each.variable)) continue;
      const variable& v = job_.all.code.variables[each.variable];
      const bool is_steady = v.function == job_.loop.function && !v.is_reference &&
                             !job_.all.shared.variables[each.variable].is_pointed_to &&
                             !job_.is_written(job_.names.of_variable(each.variable));
      const bool is_copied = is_steady && each.kind <= value_kind::pointer;
      (is_copied ? clauses_.firstprivate : shared_).push_back(each.name);
    }
  }

  [[nodiscard]] int depth() const {
    const bool is_short =
        job_.names.number(job_.print.trips(0)).value_or(few_iterations) < few_iterations;
    return is_short ? collapsible_depth(job_) : 1;
  }

  // Rows of a triangle are dealt out in turn.
  [[nodiscard]] std::vector<std::string> loop_clauses() const {
    const footprint& print = job_.print;
    bool is_triangle = false;
    for (id c = 1; c < print.counters.count(); ++c) {
      is_triangle = is_triangle || print.trips(c).has(print.counters[0].symbol);
    }
    return {depth() > 1 ? fmt::format("collapse({})", depth()) : "",
            is_triangle && !keeps_order_ ? "schedule(static, 1)" : "schedule(static)"};
  }

  // A variable that no iteration sets keeps its value.
  [[nodiscard]] std::vector<std::string> kept_clauses() const {
    std::vector<std::string> copied;
    for (const auto& [variable, used_after] : job_.privates) {
      if (used_after && variable->variable != job_.written.counter)
        copied.push_back(variable->name);
    }
    return {clause("firstprivate(", copied), clause("lastprivate(", clauses_.lastprivate)};
  }

  [[nodiscard]] std::vector<std::string> region_clauses() const {
    std::vector<std::string> all{threads_.empty() ? "" : fmt::format("num_threads({})", threads_),
                                 "default(none)", clause("shared(", shared_),
                                 clause("firstprivate(", clauses_.firstprivate),
                                 clause("private(", clauses_.plain_private)};
    append(all, clauses_.reductions());
    return all;
  }

  void write_combined() {
    std::vector<std::string> all = region_clauses();
    append(all, kept_clauses());
    append(all, loop_clauses());
    job_.finish(directive_lines("omp parallel for", all), {});
  }

  void write_region() {
    append(shared_, clauses_.lastprivate);
    lines head = directive_lines("omp parallel", region_clauses());
    head.emplace_back("{");
    append(head, start_);
    std::vector<std::string> all = kept_clauses();
    append(all, loop_clauses());
    append(head, directive_lines("omp for", all));
    end_.emplace_back("}");
    job_.finish(head, end_);
  }

  loop_job& job_;
  sharing_clauses clauses_;
  std::vector<std::string> shared_;
  std::vector<const reduction*> atomic_;
  std::vector<std::string> copies_;
  lines start_;  // each thread runs these before the loop, and `end_` after it
  lines end_;
  bool has_array_copy_ = false;
  bool keeps_order_ = false;  // each thread's iterations come before the next one's
  std::string threads_;       // these are names in the new code, and empty until it needs them
  std::string thread_;
  std::string team_;
  std::string other_;
  std::string element_;
};

}  // namespace

void write_for_threads(loop_job& job) { thread_writer(job).write(); }

}  // namespace tally::advisor

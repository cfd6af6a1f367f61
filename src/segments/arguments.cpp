#include <fmt/core.h>

#include <tally/detail/segments/arguments.hpp>

namespace tally::detail {

void argument_checks::reachable(const named_array& x) const {
  if (x.size > 0) require_reachable(on_, x.data, call_);
}

void argument_checks::sized(const named_array& x, index_t size, const char* wanted) const {
  if (x.size == size) return;
  throw exception(failure::invalid_argument,
                  fmt::format("{} was given {} of {} elements, and needs {}: {}", call_, x.name,
                              x.size, size, wanted));
}

void argument_checks::input(const named_array& x, const named_array& out) const {
  reachable(x);
  apart(x, out);
}

void argument_checks::apart(const named_array& x, const named_array& out) const {
  const auto start = [](const named_array& a) { return reinterpret_cast<std::uintptr_t>(a.data); };
  const auto end = [&](const named_array& a) {
    return start(a) + (static_cast<std::size_t>(a.size) * a.element_size);
  };
  const std::uintptr_t shared = greater(start(x), start(out));
  if (shared >= lesser(end(x), end(out))) return;
  throw exception(failure::invalid_argument,
                  fmt::format("in {}, position {} of {} overlaps position {} of {}: give the "
                              "output memory of its own",
                              call_, (shared - start(out)) / out.element_size, out.name,
                              (shared - start(x)) / x.element_size, x.name));
}

void argument_checks::countable(index_t segments, index_t length) const {
  if (int128{segments} * length + segments > INT64_MAX) {
    throw exception(failure::invalid_argument,
                    fmt::format("{} segments of {} terms are too many for one {}: split the call",
                                segments, length, call_));
  }
}

void argument_checks::uniform(index_t segments, index_t length, const named_array& out) const {
  sized(out, segments, "one for each segment");
  countable(segments, length);
  reachable(out);
}

void argument_checks::ragged(const index_array& offsets, index_t terms,
                             const named_array& out) const {
  // With no segments, no offsets will do as well as one.
  if (offsets.size > 0 || out.size > 0) {
    sized({"offsets", offsets}, out.size + 1, "one more than out has");
  }
  if (terms > INT64_MAX - offsets.size) {
    throw exception(failure::invalid_argument,
                    fmt::format("{} terms are too many for one {}: split the call", terms, call_));
  }
  reachable(out);
  input({"offsets", offsets}, out);
}

void argument_checks::scatter(const named_array& values, const index_array& targets,
                              const named_array& out) const {
  sized({"targets", targets}, values.size, "one for each value");
  reachable(out);
  input(values, out);
  input({"targets", targets}, out);
}

}  // namespace tally::detail

// What is known of memory at one point of a function, as it is traced.
#pragma once

#include <unordered_map>

#include "analysis/sharing.hpp"
#include "analysis/tracing/arithmetic.hpp"
#include "analysis/tracing/changes.hpp"

namespace tally::advisor {

// A variable holds its value until something may have overwritten it. Other memory has a version
// for each kind of cell, and two loads of one location at one version are the same symbol.
class memory {
 public:
  struct binding {
    value held;
    std::int64_t version = -1;  // when it was stored
    id covers = none;
  };
  // How the state differs from that at a mark, by root.
  using difference = short_list<std::pair<id, binding>>;
  using mark = std::size_t;

  memory(trace& t, const sharing& shared) : t_(t), shared_(shared) {}

  // What lies at a location, as a value of this type.
  value read(const value& place, id type);
  // As read() does, but equal to no other load.
  value read_anew(const value& place, id type);
  // One of that type, of which nothing is known.
  value anything(id type, symbol_kind pointer_kind = symbol_kind::opaque);

  // `since` is the access that writes, and `earliest` the first of the innermost loop.
  void write(id location, value stored, id since, id earliest);
  void may_write(id location);
  void expect(const changes& coming);
  void note_moved_storage() { moved_ = ++clock_; }
  void bind(id root, const value& held);
  void unbind(id root);
  void escape(const value& pointer);

  [[nodiscard]] id covers_of(id location) const { return at(t_.root_of(location)).covers; }
  void set_covers(id root, id covers);

  [[nodiscard]] mark now() const { return trail_.size(); }
  [[nodiscard]] difference since(mark then) const;
  void rewind(mark then);
  // Continues from where the paths meet. With two, `outcome` may tell which was taken.
  void merge(std::span<const difference> paths, const test& outcome = {});
  // One value from several, which come by the paths of the newest join.
  value merge_values(std::span<const value> values, id type, const test& outcome);
  id new_join() { return ++joins_; }

 private:
  [[nodiscard]] binding at(id root) const {
    return root < bindings_.count() ? bindings_[root] : binding();
  }
  void set(id root, const binding& b);
  [[nodiscard]] bool is_shared(id variable) const;
  [[nodiscard]] std::int64_t version_of(id location) const;
  [[nodiscard]] std::int64_t version_of_variable(id root) const;
  value load(const value& place, id type, std::int64_t version);
  value still_valid(const value& held, std::int64_t version, id type);
  void merge_root(id root, std::span<const binding> each, const test& outcome);
  void note_write(id location);
  void note_field(id field);

  struct root_versions {
    std::int64_t itself = 0;
    std::int64_t inside = 0;
  };
  root_versions& versions_of(id root);

  trace& t_;
  const sharing& shared_;
  table<binding> bindings_;
  std::vector<std::pair<id, binding>> trail_;
  id joins_ = 0;

  // Versions never go back, even when the state does. 0 is the function's entry.
  std::int64_t clock_ = 0;
  table<root_versions> roots_;
  std::unordered_map<id, std::int64_t> fields_;
  std::array<std::int64_t, 2> elements_{};
  std::array<std::int64_t, 2> through_pointers_{};
  std::int64_t aggregates_ = 0;
  std::int64_t anything_ = 0;
  std::int64_t moved_ = 0;
};

}  // namespace tally::advisor

#include "rewrite/edits.hpp"

#include <algorithm>
#include <ranges>

#include "rewrite/diff.hpp"

namespace tally::advisor {
namespace {

constexpr std::string_view blanks = " \t";
constexpr std::size_t directive_columns = 88;

// Whether nothing that follows on a line would be cut by a new line after it.
bool is_only_remark(std::string_view rest) {
  rest.remove_prefix(std::min(rest.find_first_not_of(blanks), rest.size()));
  if (rest.starts_with("//")) return !rest.ends_with('\\');
  const std::size_t end = rest.starts_with("/*") ? rest.find("*/", 2) : std::string_view::npos;
  return rest.empty() || (end != std::string_view::npos && is_only_remark(rest.substr(end + 2)));
}

}  // namespace

std::string editor::indentation(const span& code) const {
  const source_file& file = (*files_)[code.file];
  const std::string_view line = file.line(file.position_of(code.offset).line);
  return std::string(line.substr(0, line.find_first_not_of(blanks)));
}

std::string editor::line_end(const span& code) const {
  const std::string& text = (*files_)[code.file].text();
  std::size_t at = text.find_first_of("\r\n", code.offset);
  if (at == std::string::npos) at = text.find_first_of("\r\n");
  if (at == std::string::npos || text[at] == '\n') return "\n";
  return text[at + 1] == '\n' ? "\r\n" : "\r";
}

// Each with its indentation before it, and its end after it.
std::string editor::joined(const span& code, const lines& added) const {
  const std::string indent = indentation(code);
  const std::string end = line_end(code);
  std::string text;
  for (const std::string& line : added) text.append(indent).append(line).append(end);
  return text;
}

void editor::replace(const span& where, std::string text) {
  edit change{where, std::move(text), edit::rank::replacing};
  if (std::ranges::count(edits_, change) == 0) edits_.push_back(std::move(change));
}

void editor::replace(id file, std::uint32_t from, std::uint32_t to, std::string text) {
  edits_.push_back({{file, from, to - from}, std::move(text), edit::rank::replacing});
}

void editor::insert_before(const span& code, const lines& added) {
  if (added.empty()) return;
  const std::string indent = indentation(code);
  const auto before = std::uint32_t((*files_)[code.file].position_of(code.offset).column - 1);
  if (before == indent.size()) {
    edits_.push_back(
        {{code.file, code.offset - before, 0}, joined(code, added), edit::rank::opening});
    return;
  }
  // The spaces before it become part of its new indentation.
  const auto start =
      std::uint32_t((*files_)[code.file].text().find_last_not_of(blanks, code.offset - 1) + 1);
  lines deeper;
  for (const std::string& line : added) deeper.push_back("  " + line);
  edits_.push_back(
      {{code.file, start, 0},
       line_end(code) + joined(code, deeper) + indent + (start == code.offset ? "  " : " "),
       edit::rank::opening});
}

void editor::insert_after(const span& code, const lines& added) {
  if (added.empty()) return;
  const std::string_view text = (*files_)[code.file].text();
  const std::uint32_t end = end_of(code);
  const std::string_view rest = text.substr(end, text.find_first_of("\r\n", end) - end);
  const std::string ending = line_end(code);
  std::string inserted = ending + joined(code, added);
  const bool ends_line = is_only_remark(rest);
  if (ends_line) inserted.resize(inserted.size() - ending.size());
  const auto at = std::uint32_t(end + (ends_line ? rest.size() : 0));
  edits_.push_back({{code.file, at, 0}, std::move(inserted), edit::rank::closing});
}

void editor::merge(const editor& other) {
  const std::vector<edit> known = edits_;
  for (const edit& each : other.edits_) {
    if (std::ranges::count(known, each) == 0) edits_.push_back(each);
  }
}

void editor::join_regions(std::string_view closing, std::string_view opening) {
  for (id file = 0; file < files_->count(); ++file) {
    const std::vector<edit> all = in_order({file, 0, UINT32_MAX});
    for (std::size_t i = 1; i < all.size(); ++i) {
      const span gap{file, all[i - 1].where.offset, all[i].where.offset - all[i - 1].where.offset};
      if (all[i - 1].text.ends_with(closing) && all[i].text.starts_with(opening) &&
          std::ranges::all_of((*files_)[file].text(gap) | std::views::split('\n'), [](auto line) {
            const std::string_view text(line.begin(), line.end());
            return is_only_remark(text.substr(0, text.size() - (text.ends_with('\r') ? 1 : 0)));
          })) {
        std::erase(edits_, all[i - 1]);
        std::erase(edits_, all[i]);
      }
    }
  }
}

std::vector<edit> editor::in_order(const span& stretch) const {
  std::multimap<std::pair<std::uint32_t, edit::rank>, const edit*> sorted;
  for (const edit& each : edits_) {
    if (contains(stretch, each.where))
      sorted.emplace(std::pair(each.where.offset, each.order), &each);
  }
  std::vector<edit> chosen;
  chosen.reserve(sorted.size());
  for (const auto& [key, each] : sorted) chosen.push_back(*each);
  return chosen;
}

bool editor::has_overlap() const {
  const auto overlap = [](const edit& a, const edit& b) {
    return end_of(a.where) > b.where.offset;
  };
  for (id file = 0; file < files_->count(); ++file) {
    const std::vector<edit> all = in_order({file, 0, UINT32_MAX});
    if (std::ranges::adjacent_find(all, overlap) != all.end()) return true;
  }
  return false;
}

std::string editor::extract(span code) {
  const std::size_t line_end = (*files_)[code.file].text().find_first_of("\r\n", end_of(code));
  for (const edit& each : in_order({code.file, end_of(code), UINT32_MAX - end_of(code)})) {
    if (each.where.offset <= line_end) code.length = end_of(each.where) - code.offset;
  }
  std::string text = applied(code);
  std::erase_if(edits_, [&](const edit& e) { return contains(code, e.where); });
  return text;
}

std::string editor::applied(const span& stretch) const {
  const std::string_view text = (*files_)[stretch.file].text();
  std::string result;
  std::uint32_t done = stretch.offset;
  for (const edit& each : in_order(stretch)) {
    result.append(text.substr(done, each.where.offset - done)).append(each.text);
    done = end_of(each.where);
  }
  return result.append(text.substr(done, end_of(stretch) - done));
}

std::string editor::diff(id file) const {
  const source_file& source = (*files_)[file];
  const std::string_view text = source.text();
  // Each edit takes in the whole lines that it touches.
  std::vector<span> stretches;
  for (const edit& each : in_order({file, 0, std::uint32_t(text.size())})) {
    const std::uint32_t at = each.where.offset;
    const auto start = std::uint32_t(at == 0 ? 0 : text.rfind('\n', at - 1) + 1);
    const auto end =
        std::uint32_t(std::min(text.find('\n', end_of(each.where)), text.size() - 1) + 1);
    if (stretches.empty() || end_of(stretches.back()) < start)
      stretches.push_back({file, start, 0});
    stretches.back().length = end - stretches.back().offset;
  }
  std::vector<changed_lines> changes;
  changes.reserve(stretches.size());
  for (const span& each : stretches) changes.push_back({each.offset, each.length, applied(each)});
  return unified_diff(source.name(), text, changes);
}

lines directive_lines(std::string_view head, const std::vector<std::string>& clauses) {
  lines all{"#pragma " + std::string(head)};
  for (const std::string& clause : clauses) {
    if (clause.empty()) continue;
    for (std::size_t at = 0; at < clause.size();) {
      const bool fits = clause.size() - at <= directive_columns;
      const std::size_t comma =
          fits ? std::string::npos : clause.rfind(", ", at + directive_columns);
      const std::size_t end = comma == std::string::npos || comma < at ? clause.size() : comma + 1;
      if (all.back().size() + end - at >= directive_columns) {
        all.back() += " \\";
        all.emplace_back("   ");
      }
      all.back() += " " + clause.substr(at, end - at);
      at = end + 1;
    }
  }
  return all;
}

}  // namespace tally::advisor

// The page's section on versions: their table, a chart and the diffs. It needs no script.
#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "tune/reports.hpp"
#include "tune/wording.hpp"

namespace tally::advisor {
namespace {

constexpr std::string_view style = R"css(
#versions .card { min-width: 0; overflow-x: auto; }
#versions > * + * { margin-top: 12px; }
#versions > h2 { margin-bottom: 0; }
#pick { font-weight: 600; }
.results { display: grid; gap: 12px; grid-template-columns: minmax(0, 3fr) minmax(0, 2fr); }
.results table { border-collapse: collapse; width: 100%; white-space: nowrap; }
.results th, .results td { padding: 4px 8px; text-align: left; }
.results thead th { color: var(--faint); font-size: 12px; }
.results tbody tr { border-top: 1px solid var(--rule); }
.results tbody th { font-weight: 400; }
.results tr > :nth-child(n + 3) { text-align: right; font-variant-numeric: tabular-nums; }
.results tr.best, .results tr.best th { background: var(--band); font-weight: 600; }
.results svg { width: 100%; max-width: 640px; font-size: 12px; fill: var(--text); }
.results rect { fill: var(--hue, var(--faint)); }
.results line { stroke: var(--text); stroke-dasharray: 3 3; }
#versions li + li { margin-top: 4px; }
#versions details.card { display: block; padding: 8px 16px; }
#versions summary { cursor: pointer; }
#versions details pre { margin-top: 8px; tab-size: 8; }
.added { color: var(--yes); }
.removed { color: var(--no); }
@media (max-width: 1000px) { .results { grid-template-columns: minmax(0, 1fr); } }
)css";

// The chart's measures, in its own units.
constexpr double label_width = 112;
constexpr double longest_bar = 290;
constexpr double value_width = 58;
constexpr double row_height = 28;
constexpr double bar_height = 16;

// The page's classes for the verdicts on loops give these their hues and signs.
std::string_view class_of(tone shade) {
  constexpr std::array classes{"yes", "unknown", "no", ""};
  return classes.at(std::size_t(shade));
}

std::string table_of(const std::vector<table_row>& rows, const version* best) {
  std::string html =
      "<table><thead><tr><th>Version</th><th>Verdict</th><th>Threads</th><th>Time</th>"
      "<th>Speed-up</th></tr></thead><tbody>\n";
  for (const table_row& row : rows) {
    const bool is_best = best != nullptr && best->name == row.name;
    html += fmt::format(
        R"(<tr{}><th scope="row">{}</th><td><span class="{} {}">{}</span></td><td>{}</td><td>{}</td><td>{}</td></tr>
)",
        is_best ? R"( class="best")" : "", row.name, row.shade == tone::plain ? "faint" : "verdict",
        class_of(row.shade), row.verdict, row.threads, row.time, row.speedup);
  }
  return html + "</tbody></table>";
}

std::string chart_of(const std::vector<table_row>& rows) {
  double greatest = 1;
  for (const table_row& row : rows) greatest = std::max(greatest, row.ratio.value_or(0));
  const double scale = longest_bar / greatest;
  std::string bars;
  double top = 0;
  for (const table_row& row : rows) {
    if (!row.ratio) continue;
    const double length = *row.ratio * scale;
    const double baseline = top + row_height / 2 + 4;
    // A label stays clear of the line that marks the serial speed.
    const double label = label_width + std::max(length, scale) + 6;
    bars += fmt::format(
        R"(<g class="{}"><title>{}</title><text x="{}" y="{}" text-anchor="end">{}</text><rect x="{}" y="{}" width="{:.1f}" height="{}" rx="2"/><text x="{:.1f}" y="{}">{}</text></g>
)",
        class_of(row.shade), row.verdict, label_width - 8, baseline, row.name, label_width,
        top + (row_height - bar_height) / 2, length, bar_height, label, baseline, row.speedup);
    top += row_height;
  }
  return fmt::format(
      R"(<h3>Speed-up over the serial program</h3><svg viewBox="0 0 {0} {1}" role="img" aria-label="The table's speed-ups, as bars">
{2}<line x1="{3:.1f}" x2="{3:.1f}" y1="0" y2="{1}"/></svg>)",
      label_width + longest_bar + value_width, top, bars, label_width + scale);
}

// What stands between two backticks is code.
std::string prose_of(std::string_view text) {
  std::string html;
  for (;;) {
    const std::size_t open = text.find('`');
    const std::size_t close = open == std::string_view::npos ? open : text.find('`', open + 1);
    if (close == std::string_view::npos) return html + html_escaped(text);
    html += fmt::format("{}<code>{}</code>", html_escaped(text.substr(0, open)),
                        html_escaped(text.substr(open + 1, close - open - 1)));
    text.remove_prefix(close + 1);
  }
}

std::string notes_of(const tuning& tuned, const advice& found) {
  std::string items;
  for (const version_note& note : version_notes(tuned, found)) {
    items += fmt::format("<li><b>{}:</b> {}</li>\n", note.names, prose_of(note.text));
  }
  for (const std::string& note : general_notes(tuned, found)) {
    items += fmt::format("<li>{}</li>\n", prose_of(note));
  }
  return items.empty() ? "" : fmt::format(R"(<div class="card"><ul>{}</ul></div>)", items);
}

std::string with_tabs_kept(std::string_view line) {
  const std::size_t tab = line.rfind('\t');
  if (tab == std::string_view::npos) return html_escaped(line);
  return with_tabs_kept(line.substr(0, tab)) + '\t' + html_escaped(line.substr(tab + 1));
}

std::string_view class_of_line(std::string_view line, int number) {
  if (number <= 2 || line.starts_with('@')) return "faint";
  if (line.starts_with('+')) return "added";
  return line.starts_with('-') ? "removed" : "";
}

std::string diff_of(const version& each, bool is_open) {
  std::string html = fmt::format(
      R"(<details class="card" id="diff-{0}"{1}><summary>What <b>{0}</b> changes</summary><pre>{2}</pre>)",
      each.name, is_open ? " open" : "", html_escaped(each.build_command));
  for (const changed_file& file : each.changes.files) {
    html += R"(<pre class="diff">)";
    std::istringstream lines(file.diff);
    int number = 0;
    for (std::string line; std::getline(lines, line);) {
      html += fmt::format("<span class=\"{}\">{}</span>\n", class_of_line(line, ++number),
                          with_tabs_kept(line));
    }
    html += "</pre>";
  }
  return html + "</details>\n";
}

}  // namespace

std::string html_report(const tuning& tuned, const advice& found) {
  const std::vector<table_row> rows = table_rows(tuned);
  std::string section = fmt::format(R"(<section id="versions"><h2>Parallel versions</h2>
<p id="pick">{}</p>
<div class="results"><div class="card">{}</div><div class="card">{}</div></div>
{}
)",
                                    html_escaped(conclusion(tuned)), table_of(rows, tuned.best()),
                                    chart_of(rows), notes_of(tuned, found));
  for (const version& each : tuned.versions) {
    if (each.has_folder()) section += diff_of(each, &each == tuned.best());
  }
  return html_report(found,
                     {.command = "tune", .section = section + "</section>\n", .style = style});
}

}  // namespace tally::advisor

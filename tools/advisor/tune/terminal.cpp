// The table of versions, notes on them, and the pick.
#include <algorithm>

#include "report/terminal_text.hpp"
#include "tune/reports.hpp"
#include "tune/wording.hpp"

namespace tally::advisor {
namespace {

constexpr int column_gap = 2;

std::string_view ink_of(tone shade) {
  constexpr std::array inks{ink::green, ink::yellow, ink::red, ink::plain};
  return inks.at(std::size_t(shade));
}

void write_rows(terminal_page& page, std::vector<table_row> rows) {
  rows.insert(rows.begin(), {"Version", "Verdict", tone::plain, "Threads", "Time", "Speed-up", {}});
  for (const table_row& row : rows) {
    const auto spare = [&](std::string table_row::* column) {
      std::size_t width = 0;
      for (const table_row& each : rows) width = std::max(width, (each.*column).size());
      return column_gap + int(width - (row.*column).size());
    };
    const std::string_view usual = &row == rows.data() ? ink::bold : ink::plain;
    page.write(row.name, usual).pad(spare(&table_row::name));
    page.write(row.verdict, row.shade == tone::plain ? usual : ink_of(row.shade));
    page.pad(spare(&table_row::verdict) - column_gap);
    for (const auto number : {&table_row::threads, &table_row::time, &table_row::speedup}) {
      page.pad(spare(number)).write(row.*number, usual);
    }
    page.end_line();
  }
}

}  // namespace

std::string terminal_report(const tuning& tuned, const advice& found, terminal_style style) {
  terminal_page page(style);
  write_rows(page, table_rows(tuned));
  page.end_line();
  const std::vector<version_note> notes = version_notes(tuned, found);
  for (const version_note& note : notes) {
    page.write(note.names + ": ", ink::bold).write(printable(note.text)).end_line();
  }
  if (!notes.empty()) page.end_line();
  for (const std::string& note : general_notes(tuned, found)) {
    page.write(printable(note)).end_line();
  }
  page.write(printable(conclusion(tuned)), ink::bold).end_line();
  return page.take();
}

}  // namespace tally::advisor

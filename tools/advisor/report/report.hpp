// The advice as text. Each report is valid UTF-8, whatever the encoding of the source. It lists the
// loops by inclusive time if there is a profile, and otherwise in source order.
#pragma once

#include <string>
#include <string_view>

#include "model/advice.hpp"

namespace tally::advisor {

struct terminal_style {
  int width = 0;  // in columns, or 0 if the output is not a terminal
  bool colour = false;
};

// A table of loops against patterns, then compiler-style notes.
std::string terminal_report(const advice& found, terminal_style style);

std::string json_report(const advice& found);

// SARIF 2.1.0. `version` is tally's.
std::string sarif_report(const advice& found, std::string_view version);

// What another command adds to the page. The page's policy allows no `style` attribute.
struct page_extras {
  std::string_view command = "advise";
  std::string section;  // comes first
  std::string_view style;
};

// One page that needs no other file.
std::string html_report(const advice& found, const page_extras& extra = {});

// Any bytes as the text of an element or an attribute, on one line.
std::string html_escaped(std::string_view text);

}  // namespace tally::advisor

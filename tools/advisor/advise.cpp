#include "advise.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>

#include "advisor_settings.hpp"
#include "analysis/analyze.hpp"
#include "frontend/parse.hpp"
#include "page_file.hpp"
#include "profile/profile.hpp"
#include "report/report.hpp"

namespace tally::advisor {
namespace {

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets any
  return value == nullptr ? "" : value;
}

terminal_style style_of(int descriptor) {
  if (isatty(descriptor) == 0) return {0, false};
  winsize size{};
  const bool has_size = ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  return {has_size ? size.ws_col : 80,
          environment("NO_COLOR").empty() && environment("TERM") != "dumb"};
}

}  // namespace

std::string run_advise(const advise_options& options) {
  inputs given = read_inputs(options.input);
  if (options.html) check_page_file(*options.html, given.files);

  advice found =
      analyze(parse(std::move(given), style_of(STDERR_FILENO).colour),
              {.mentions = options.html.has_value(), .functions = options.profile.has_value()});
  if (options.profile) add_profile(found, *options.profile);

  if (options.json) return json_report(found);
  if (options.sarif) return sarif_report(found, build::version);
  if (!options.html) return terminal_report(found, style_of(STDOUT_FILENO));
  write_page_file(*options.html, html_report(found));
  return fmt::format("wrote {}\n", *options.html);
}

}  // namespace tally::advisor

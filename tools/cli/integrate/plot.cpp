#include "integrate/plot.hpp"

#include <fmt/core.h>

#include <cmath>

#include "integrate/digits.hpp"
#include "integrate/plot_axis.hpp"

namespace tally::cli {
namespace {

// In pixels.
constexpr double page_width = 1000;
constexpr double page_margin = 24;
constexpr double heading_height = 72;
constexpr double row_height = 310;
constexpr double frame_height = 220;
constexpr double digit_width = 7.7;  // in DejaVu Sans at 12 pixels, the widest of the usual fonts

constexpr const char* style = R"(<style>
text { font-family: sans-serif; font-size: 12px; fill: #444 }
.title { font-size: 16px; font-weight: bold; fill: #111 }
.heading { font-size: 13px; font-weight: bold; fill: #111 }
.note { font-size: 11px; fill: #8a5f1c }
.frame { fill: none; stroke: #999 }
.grid { stroke: #e4e4e4 }
.shade { fill: #f3eee4 }
.band { fill: #1f66b0; fill-opacity: 0.18 }
.counted { fill: #1f66b0; stroke: #1f66b0 }
.warmup { fill: white; stroke: #a8772a }
polyline.counted { fill: none; stroke-width: 1.5 }
.result { stroke: #111; stroke-dasharray: 5 4; stroke-opacity: 0.6 }
</style>
)";

// One value's part of an entry of the history.
struct entry {
  long double samples;
  long double value;
  long double error;
  bool warmup;
};

using series = std::vector<entry>;

series series_of(const integral_result& result, std::size_t v) {
  series entries;
  const auto add = [&](index_t samples, double value, double error, bool warmup) {
    if (!std::isfinite(value)) return;
    entries.push_back(
        {static_cast<long double>(samples), value, std::isnan(error) ? HUGE_VAL : error, warmup});
  };
  for (const iteration& step : result.history) {
    add(step.samples, step.values[v], step.errors[v], step.warmup);
  }
  if (entries.empty()) add(result.samples, result.value[v], result.error[v], false);
  return entries;
}

// A title that fits the page, cut between characters of UTF-8.
std::string shortened(std::string_view title) {
  std::size_t length = 84;
  if (title.size() <= length) return std::string(title);
  while ((static_cast<unsigned char>(title[length]) & 0xc0U) == 0x80U) --length;
  return fmt::format("{}\u2026", title.substr(0, length));
}

std::string escaped(std::string_view text) {
  std::string xml;
  for (const char c : text) {
    if (c == '<' || c == '>' || c == '&') {
      xml += fmt::format("&#{};", int{c});
    } else {
      xml += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    }
  }
  return xml;
}

std::string text_at(double x, double y, std::string_view attributes, std::string_view text) {
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" {}>{}</text>\n", x, y, attributes,
                     escaped(text));
}

std::string line_from(double x1, double y1, double x2, double y2, std::string_view name) {
  return fmt::format("<path class=\"{}\" d=\"M{:.1f} {:.1f}L{:.1f} {:.1f}\"/>\n", name, x1, y1, x2,
                     y2);
}

constexpr const char* centered = "text-anchor=\"middle\"";

plot_axis samples_axis(const series& entries) {
  extent shown;
  for (const entry& at : entries) shown.include(at.samples);
  // Ticks between whole samples would mean nothing.
  if (shown.most < 5) shown.include(5);
  return plot_axis::of_magnitudes(shown);
}

// The warm-up can be far off, and gets only so much room that the rest stays readable.
plot_axis estimate_axis(const series& entries) {
  constexpr int most_spans_for_warmup = 3;
  extent all;
  extent counted;
  for (const entry& at : entries) {
    const long double reach = std::isfinite(at.error) ? at.error : 0;
    for (const long double edge : {at.value - reach, at.value + reach}) {
      all.include(edge);
      if (!at.warmup) counted.include(edge);
    }
  }
  if (counted.most > counted.least) {
    const long double room = most_spans_for_warmup * (counted.most - counted.least);
    all = {std::max(all.least, counted.least - room), std::min(all.most, counted.most + room)};
  }
  return plot_axis::linear(all);
}

plot_axis error_axis(const series& entries) {
  extent shown;
  for (const entry& at : entries) {
    if (at.error > 0 && std::isfinite(at.error)) shown.include(at.error);
  }
  return plot_axis::of_magnitudes(shown);
}

// A frame with its axes, in half of a row. Its parts have their origin at the frame's top left.
class panel {
 public:
  panel(const series& entries, plot_axis vertical)
      : entries_(&entries), across_(samples_axis(entries)), up_(vertical) {
    std::size_t longest = 0;
    for (const plot_axis::tick& tick : up_.ticks()) longest = std::max(longest, tick.label.size());
    indent_ = 8 + digit_width * static_cast<double>(longest);
    width_ = page_width / 2 - 2 * page_margin - indent_;
  }

  [[nodiscard]] std::string placed(double left, double top, std::string_view heading,
                                   std::string_view parts) const {
    return text_at(left, top, "class=\"heading\"", heading) +
           fmt::format("<g transform=\"translate({:.1f} {:.1f})\">\n{}{}{}</g>\n", left + indent_,
                       top + 22, warmup_shade(), axes(), parts);
  }

  // One error to each side of the estimate. Those of the warm-up stand alone, so each gets a bar.
  [[nodiscard]] std::string band() const {
    const bool is_alone = std::ranges::count(*entries_, false, &entry::warmup) == 1;
    std::string bars;
    std::string upper;
    std::string lower;
    for (const entry& at : *entries_) {
      const double x = x_of(at);
      const double top = y_of(at.value + at.error);
      const double bottom = y_of(at.value - at.error);
      if (at.warmup || is_alone) {
        bars += line_from(x, top, x, bottom, at.warmup ? "warmup" : "counted");
      } else {
        upper += corner(x, top);
        lower.insert(0, corner(x, bottom));
      }
    }
    if (upper.empty()) return clipped(bars);
    return clipped(bars + fmt::format("<polygon class=\"band\" points=\"{}{}\"/>\n", upper, lower));
  }

  [[nodiscard]] std::string level(double value) const {
    if (!std::isfinite(value)) return "";
    return clipped(line_from(0, y_of(value), width_, y_of(value), "result"));
  }

  [[nodiscard]] std::string curve(long double entry::* height) const {
    std::string marks;
    std::string corners;
    for (const entry& at : *entries_) {
      marks += mark(x_of(at), y_of(at.*height), at.warmup ? "warmup" : "counted");
      if (!at.warmup) corners += corner(x_of(at), y_of(at.*height));
    }
    if (std::ranges::count(*entries_, false, &entry::warmup) < 2) return marks;
    return clipped(fmt::format("<polyline class=\"counted\" points=\"{}\"/>\n", corners)) + marks;
  }

 private:
  [[nodiscard]] double x_of(const entry& at) const {
    return width_ * across_.position_of(at.samples);
  }
  [[nodiscard]] double y_of(long double y) const { return frame_height * (1 - up_.position_of(y)); }

  static std::string corner(double x, double y) { return fmt::format("{:.1f},{:.1f} ", x, y); }

  // A dot, or at the frame's edge an arrowhead toward a point that is off the scale.
  [[nodiscard]] std::string mark(double x, double y, std::string_view name) const {
    if (y < 0 || y > frame_height) {
      return fmt::format("<path class=\"{}\" d=\"M{:.1f} {}l-4 {}h8z\"/>\n", name, x,
                         y < 0 ? 0 : frame_height, y < 0 ? 7 : -7);
    }
    constexpr std::size_t most_large_dots = 60;
    return fmt::format("<circle class=\"{}\" cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"{}\"/>\n", name, x, y,
                       entries_->size() > most_large_dots ? 1 : 2.5);
  }

  [[nodiscard]] std::string clipped(std::string_view parts) const {
    return fmt::format("<svg width=\"{:.1f}\" height=\"{}\">\n{}</svg>\n", width_, frame_height,
                       parts);
  }

  [[nodiscard]] std::string warmup_shade() const {
    double end = 0;
    for (const entry& at : *entries_) {
      if (at.warmup) end = x_of(at);
    }
    if (end == 0) return "";
    return fmt::format("<rect class=\"shade\" width=\"{:.1f}\" height=\"{}\"/>\n", end,
                       frame_height) +
           text_at(0, -4, "class=\"note\"", "warm-up");
  }

  [[nodiscard]] std::string axes() const {
    std::string svg;
    for (const plot_axis::tick& tick : across_.ticks()) {
      const double x = width_ * tick.position;
      svg += line_from(x, 0, x, frame_height, "grid");
      svg += text_at(x, frame_height + 16, centered, tick.label);
    }
    for (const plot_axis::tick& tick : up_.ticks()) {
      const double y = frame_height * (1 - tick.position);
      svg += line_from(0, y, width_, y, "grid");
      svg += text_at(-6, y + 4, "text-anchor=\"end\"", tick.label);
    }
    return svg + text_at(width_ / 2, frame_height + 34, centered, "samples") +
           fmt::format("<rect class=\"frame\" width=\"{:.1f}\" height=\"{}\"/>\n", width_,
                       frame_height);
  }

  const series* entries_;
  plot_axis across_;
  plot_axis up_;
  double indent_ = 0;  // for the labels of the vertical axis
  double width_ = 0;
};

std::string row_of(const integral_result& result, std::size_t v) {
  const series entries = series_of(result, v);
  const double top = heading_height + 16 + row_height * static_cast<double>(v);
  const std::string number = result.value.size() > 1 ? fmt::format(" {}", v + 1) : "";
  const panel estimate(entries, estimate_axis(entries));
  const panel error(entries, error_axis(entries));
  return estimate.placed(
             page_margin, top,
             fmt::format("Estimate{}: {}", number, with_error(result.value[v], result.error[v])),
             estimate.band() + estimate.level(result.value[v]) + estimate.curve(&entry::value)) +
         error.placed(page_width / 2 + page_margin, top, "Error" + number,
                      error.curve(&entry::error));
}

std::string caption_of(const integral_result& result) {
  std::string state = result.converged ? "" : ", not converged";
  if (result.stopped) state = ", stopped early";
  return fmt::format(
      "{} samples by {}{}. Bands and bars span one error each way, the dashes are the result, and "
      "arrowheads are off the scale.",
      sample_count(result), name_of(result.method), state);
}

}  // namespace

std::string plot_of(const integral_result& result, std::string_view title) {
  std::string svg = fmt::format(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1}\" "
      "viewBox=\"0 0 {0} {1}\">\n<title>{2}</title>\n{3}"
      "<rect width=\"{0}\" height=\"{1}\" fill=\"white\"/>\n",
      page_width, heading_height + row_height * static_cast<double>(result.value.size()),
      escaped(title), style);
  svg += text_at(page_margin, 30, "class=\"title\"", shortened(title));
  svg += text_at(page_margin, 52, "", caption_of(result));
  for (std::size_t v = 0; v < result.value.size(); ++v) svg += row_of(result, v);
  return svg + "</svg>\n";
}

}  // namespace tally::cli

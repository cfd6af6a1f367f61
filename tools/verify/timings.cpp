#include "verify/timings.hpp"

#include <charconv>
#include <string>

#include "verify/characters.hpp"

namespace tally::verify {
namespace {

// Each list has a space on both sides of each word.
constexpr std::string_view time_units =
    " s sec secs second seconds ms msec msecs millisecond milliseconds us µs μs usec usecs"
    " microsecond microseconds ns nsec nanosecond nanoseconds min mins minute minutes ";
// What a computer does in a second. Metres in a second are a result.
constexpr std::string_view work_units =
    " b ib byte bytes bit flop flops op ops it iter iters iterations z zones cells elements items"
    " points samples steps updates up lup lups evals evaluations darts terms keys ";
constexpr std::string_view rates =
    " kflops mflops gflops tflops pflops mops gops mlups glups gups ";
// These name a timing with no unit.
constexpr std::string_view measures =
    " elapsed runtime walltime wallclock cputime wtime timing speedup fom throughput ";
// And these do, before "time".
constexpr std::string_view clocks =
    " elapsed wall wallclock clock cpu gpu user sys system real run running execution exec grind"
    " compute computation kernel ";
// These make a number of seconds a timing, whatever else its label says.
constexpr std::string_view verbs = " elapsed wall wallclock walltime runtime cpu ";
// And these do, unless it speaks of a simulation.
constexpr std::string_view phases =
    " time timer timing taken spent total init initialization setup solve solver compute kernel"
    " loop serial parallel real user sys done finished completed ";
// Beside those, a label with only these says nothing of a model.
constexpr std::string_view neutral =
    " the in per for with on using average avg mean min max step steps iteration iterations thread"
    " threads program overall ";
// As in "took 1 s to solve".
constexpr std::string_view computing =
    " run execute complete finish compute calculate solve converge process ";
constexpr std::string_view simulation =
    " t dt timestep sim simulated simulation physical model end final start stop current initial"
    " delta life decay relaxation arrival flight travel period residence collision"
    " waiting lap service sojourn transit reaction survival ";
constexpr std::string_view stepping = " t dt step timestep cycle ";
constexpr std::string_view fillers = " is was of taken spent used ";
// A number after one of these is inside a label, as in "time for 100 steps".
constexpr std::string_view prepositions = " for with on of using ";

// No label is longer. It bounds the work for each number.
constexpr std::size_t longest_label = 120;

// A command may replay a log, or stand in for a slower program, so the usual wordings are believed
// up to this many seconds however short the run.
constexpr double believed_seconds = 100;

bool is_among(std::string_view vocabulary, std::string_view word) {
  if (word.empty()) return false;
  for (std::size_t at = 0; (at = vocabulary.find(word, at + 1)) != std::string_view::npos;) {
    if (vocabulary[at - 1] == ' ' && character(vocabulary, at + word.size()) == ' ') return true;
  }
  return false;
}

bool is_in_unit(char c) {
  return is_letter(c) || c == '/' || c == "µ"[0] || c == "µ"[1] || c == "μ"[0] || c == "μ"[1];
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), lowered);
  return lower;
}

// Such as ms, or us/z/c. But s/m is a slowness.
bool is_duration(std::string_view unit) {
  const std::size_t slash = unit.find('/');
  if (!is_among(time_units, unit.substr(0, slash))) return false;
  if (slash == std::string_view::npos) return true;
  const std::string_view each = unit.substr(slash + 1, unit.find('/', slash + 1) - slash - 1);
  return is_among(work_units, each) || is_among(work_units, std::string(each) + 's');
}

// Of a unit that is a duration.
double seconds_in(std::string_view unit) {
  if (unit.starts_with('s')) return 1;
  if (unit.starts_with("min")) return 60;
  if (unit.starts_with("ms") || unit.starts_with("milli")) return 1e-3;
  return unit.starts_with('n') ? 1e-9 : 1e-6;
}

bool is_rate(std::string_view unit) {
  const std::size_t slash = unit.find('/');
  if (slash == std::string_view::npos) return is_among(rates, unit);
  const std::string_view work = unit.substr(0, slash);
  if (work.empty() || !is_among(" s sec second ", unit.substr(slash + 1))) return false;
  return is_among(work_units, work) ||
         (is_among(" k m g t p ", work.substr(0, 1)) && is_among(work_units, work.substr(1)));
}

// The words before a number, in lower case. end_time and endTime are two words each.
struct label {
  std::vector<std::string> words;  // without units and what is in brackets
  bool has_duration = false;       // as in "time (s)", "time_ms" and "time in seconds"
  double unit_seconds = 1;
  bool has_rate = false;
  bool is_open = false;  // the number is inside brackets

  [[nodiscard]] bool has(std::string_view vocabulary) const {
    return std::ranges::any_of(words, [&](const auto& word) { return is_among(vocabulary, word); });
  }
  [[nodiscard]] std::string_view from_end(std::size_t back) const {
    return back < words.size() ? std::string_view(words[words.size() - 1 - back]) : "";
  }
};

std::size_t end_of_word(std::string_view text, std::size_t start) {
  const std::size_t end = skip(text, start, is_in_unit);
  if (text.substr(start, end - start).find('/') != std::string_view::npos) return end;
  for (std::size_t at = start + 2; at < end; ++at) {
    if (is_upper(text[at]) && !is_upper(text[at - 1]) && !is_upper(text[at - 2])) return at;
  }
  return end;
}

label label_of(std::string_view text) {
  label found;
  std::size_t outside = 0;  // words before the open bracket
  for (std::size_t at = 0; at < text.size();) {
    if (!is_in_unit(text[at])) {
      const char c = text[at++];
      if (c == ',' || c == ';' || c == '|') {
        found = {};
      } else if (c == '(' || c == '[') {
        found.is_open = true;
        outside = found.words.size();
      } else if ((c == ')' || c == ']') && found.is_open) {
        found.is_open = false;
        found.words.resize(outside);
      }
      continue;
    }
    const std::size_t end = end_of_word(text, at);
    std::string word = lower_case(text.substr(at, end - at));
    at = end;
    // Alone, s and min are more often names, and "second" counts.
    const bool may_be_unit = found.is_open || is_among(" time in ", found.from_end(0)) ||
                             is_among(measures, found.from_end(0)) || word == "seconds";
    if (is_rate(word)) {
      found.has_rate = true;
      found.words.clear();
    } else if (may_be_unit && is_duration(word)) {
      found.has_duration = true;
      found.unit_seconds = seconds_in(word);
      if (found.from_end(0) == "in") found.words.pop_back();
    } else {
      found.words.push_back(std::move(word));
    }
  }
  return found;
}

// What follows a number, as in "12ms", "12 ms" and "12 (ms)".
struct unit {
  std::string name;
  std::size_t end = 0;
};

unit unit_after(std::string_view line, std::size_t at) {
  std::size_t start = skip(line, at, is_blank);
  const bool is_bracketed = character(line, start) == '(' || character(line, start) == '[';
  if (is_bracketed) ++start;
  const std::size_t end = character(line, start) == '%' ? start + 1 : skip(line, start, is_in_unit);
  const std::string_view name = line.substr(start, end - start);
  // In "1 s = 2", "1 s2" and "1 min 3" it is a name.
  const char next = character(line, skip(line, end, is_blank));
  if (is_in_word(character(line, end)) || next == '=') return {};
  if (name == "min" && (is_digit(next) || is_sign(next) || next == ':')) return {};
  const bool closes = is_bracketed && (character(line, end) == ')' || character(line, end) == ']');
  if (is_bracketed && !closes) return {};
  return {lower_case(name), closes ? end + 1 : end};
}

bool names_time_step(const label& before) {
  const auto time = std::ranges::find(before.words, "time");
  return time != before.words.end() && time + 1 != before.words.end() &&
         is_among(" step steps increment scale constant interval ", time[1]);
}

// For "took", with the text that follows the unit.
certainty certainty_of_took(const label& before, std::string_view rest, double unit_seconds) {
  rest = rest.substr(0, longest_label);
  const label purpose = label_of(rest.substr(0, rest.find_first_of(",;|(")));
  if (purpose.words.size() > 1 && purpose.words[0] == "to" && !purpose.has(computing)) {
    return certainty::weak;
  }
  return before.words.size() == 1 || unit_seconds < 1 ? certainty::sure : certainty::usual;
}

// For a number of seconds. `is_stepping` is for a line such as "cycle 10, time = 0.5 s".
certainty names_clock_time(const label& before, bool is_stepping) {
  const std::string_view last = before.from_end(0);
  if (last == "in") return certainty::usual;
  if (is_among(simulation, last) || before.has(" sim simulated physical ")) return certainty::none;
  if (names_time_step(before)) return certainty::none;
  if (last == "time" && is_among(" simulation model ", before.from_end(1))) return certainty::none;
  if (before.has(verbs)) return certainty::sure;
  if (before.has(" took ")) return certainty::usual;
  if (before.has(simulation) || before.has(" at ")) return certainty::none;
  if (last == "time" && is_among(clocks, before.from_end(1))) return certainty::sure;
  if (is_stepping && !before.has(" per ")) return certainty::none;
  if (!before.words.empty() && !before.has(" time ") && !is_among(phases, last)) {
    return certainty::none;
  }
  const bool is_plain = std::ranges::all_of(before.words, [](const std::string& word) {
    return is_among(phases, word) || is_among(neutral, word) || is_among(fillers, word) ||
           is_among(clocks, word) || is_among(computing, word);
  });
  return is_plain ? certainty::usual : certainty::weak;
}

// For a number with no unit.
bool names_measure(label before) {
  while (is_among(fillers, before.from_end(0))) {
    if (before.from_end(1) == "time" && !is_among(" is was of ", before.from_end(0))) return true;
    before.words.pop_back();
  }
  const std::string_view last = before.from_end(0);
  if (before.has_rate && (last.empty() || last == "total")) return true;
  if (before.has(" sim simulated simulation physical model ")) return false;
  return is_among(measures, last) || (last == "up" && before.from_end(1) == "speed") ||
         (last == "time" && is_among(clocks, before.from_end(1)));
}

// A model has a throughput too, and gives it in units of its own, such as customers/s.
certainty certainty_of_measure(const label& before, const unit& after) {
  if (!names_measure(before)) return certainty::none;
  if (before.has_rate || !before.has(" throughput ")) return certainty::sure;
  return after.name.find('/') == std::string::npos ? certainty::usual : certainty::none;
}

certainty certainty_of_duration(const label& before, std::string_view rest, double unit_seconds,
                                bool is_stepping) {
  return before.from_end(0) == "took" ? certainty_of_took(before, rest, unit_seconds)
                                      : names_clock_time(before, is_stepping);
}

// 0 if the number is no duration.
double unit_seconds_of(const label& before, const unit& after) {
  if (is_duration(after.name)) return seconds_in(after.name);
  return before.has_duration ? before.unit_seconds : 0;
}

// The guess, if the number's value refutes it, and else none.
certainty if_refuted(certainty guess, std::string_view line, const piece& number,
                     double unit_seconds, double longest) {
  if (guess == certainty::sure) return certainty::none;
  if (number.form == notation::nan || number.form == notation::infinity) return guess;
  const std::string_view text = number.in(line).substr(is_sign(line[number.start]) ? 1 : 0);
  double value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  const double limit = guess == certainty::weak ? longest : std::max(longest, believed_seconds);
  return value * unit_seconds > limit ? guess : certainty::none;
}

// The shell's `time` prints "real 0m1.25s", in which no number stands alone.
bool mark_shell_timing(std::string_view line, std::vector<piece>& numbers) {
  const std::size_t word = skip(line, 0, is_blank);
  const std::size_t word_end = skip(line, word, is_letter);
  if (!is_among(" real user sys ", line.substr(word, word_end - word))) return false;
  const std::size_t start = skip(line, word_end, is_blank);
  const std::size_t minutes = skip(line, start, is_digit);
  if (minutes == start || character(line, minutes) != 'm') return false;
  const std::size_t end =
      skip(line, minutes + 1, [](char c) { return is_digit(c) || c == '.' || c == ','; });
  if (end == minutes + 1 || trimmed(line.substr(end)) != "s") return false;
  numbers = {{start, end + 1, notation::timing}};
  return true;
}

bool is_in_label(const piece& number, const label& before) {
  return number.form == notation::integer && is_among(prepositions, before.from_end(0));
}

bool is_plus_or_minus(std::string_view text) { return is_among(" ± +/- +- ", trimmed(text)); }

// A second figure for the timing before it, as in "(0.41 overall)", "(45%)" or "+/- 0.1".
bool adds_to_timing(std::string_view between, const label& before, const unit& after) {
  if (is_plus_or_minus(between)) return true;
  return before.is_open && before.words.empty() && is_among(" overall total % ", after.name);
}

bool speaks_of_steps(std::string_view line) {
  for (std::size_t at = 0; at < line.size(); ++at) {
    const std::size_t end = skip(line, at, is_letter);
    if (is_among(stepping, lower_case(line.substr(at, end - at)))) return true;
    at = end;
  }
  return false;
}

// The index of the last number in a figure such as 0:01:02.5 or 1.2 +/- 0.1.
std::size_t end_of_figure(std::string_view line, const std::vector<piece>& numbers,
                          std::size_t first) {
  constexpr std::size_t most_parts = 3;
  std::size_t last = first;
  for (; last + 1 < std::min(numbers.size(), first + most_parts); ++last) {
    const std::size_t end = numbers[last].end;
    const std::string_view between = line.substr(end, numbers[last + 1].start - end);
    if (between != ":" && !is_plus_or_minus(between)) break;
  }
  return last;
}

}  // namespace

certainty mark_timings(std::string_view line, std::vector<piece>& numbers, double longest,
                       certainty dropped) {
  certainty refuted = certainty::none;
  if (mark_shell_timing(line, numbers) || numbers.empty()) return refuted;
  const bool is_stepping = speaks_of_steps(line);
  std::size_t label_start = 0;
  bool follows_timing = false;
  bool follows_simulated_time = false;
  std::size_t kept = 0;
  for (std::size_t index = 0; index < numbers.size(); ++index) {
    piece number = numbers[index];
    label_start = std::max(label_start, number.start - std::min(number.start, longest_label));
    const std::string_view between = line.substr(label_start, number.start - label_start);
    const label before = label_of(between);
    const std::size_t last = end_of_figure(line, numbers, index);
    const unit after = unit_after(line, numbers[last].end);
    const bool has_unit = is_duration(after.name) || is_rate(after.name);
    const bool is_seconds = has_unit || before.has_duration;
    if (!has_unit && is_in_label(number, before)) {
      numbers[kept++] = number;
      continue;
    }
    // As in "t = 0.1 s, 0.2 s".
    const bool continues_list = follows_simulated_time && before.words.empty() && !before.is_open;
    const double unit_seconds = unit_seconds_of(before, after);
    certainty guess = certainty_of_measure(before, after);
    if (is_rate(after.name) || (follows_timing && adds_to_timing(between, before, after))) {
      guess = certainty::sure;
    } else if (guess == certainty::none && is_seconds && !continues_list) {
      const std::string_view rest = line.substr(std::max(after.end, number.end));
      guess = certainty_of_duration(before, rest, unit_seconds, is_stepping);
    }
    const bool is_timing = guess > dropped;
    if (is_timing) {
      refuted = std::max(refuted, if_refuted(guess, line, number, unit_seconds, longest));
      index = last;
      number = {number.start, has_unit ? after.end : numbers[last].end, notation::timing};
    }
    follows_timing = is_timing;
    follows_simulated_time = is_seconds && !is_timing;
    label_start = has_unit && index == last ? after.end : number.end;
    numbers[kept++] = number;
  }
  numbers.resize(kept);
  return refuted;
}

}  // namespace tally::verify

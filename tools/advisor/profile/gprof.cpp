// Reads what a program built with -pg writes: a histogram of where it was, and a count of the calls
// from each place. A function's time goes to its callers in proportion to their calls.
#include <fmt/core.h>
#include <sys/gmon_out.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "profile/call_graph.hpp"
#include "profile/profilers.hpp"

namespace tally::advisor {
namespace {

struct gprof_data {
  struct arc {
    address from;  // a return address, rounded down to a window
    address to;
    std::uint32_t count;
  };

  std::vector<std::pair<address, int>> hits;
  int hits_per_second = 0;
  std::vector<arc> arcs;
};

// glibc's structures hold their numbers as arrays of bytes.
template <class Number>
Number number_in(const char (&bytes)[sizeof(Number)]) {
  Number number{};
  std::memcpy(&number, bytes, sizeof number);
  return number;
}

template <class Record>
Record read_record(std::istream& file) {
  Record record{};
  file.read(reinterpret_cast<char*>(&record), sizeof record);
  return record;
}

void read_histogram(std::istream& file, gprof_data& data) {
  const auto header = read_record<gmon_hist_hdr>(file);
  const auto low = number_in<address>(header.low_pc);
  const auto high = number_in<address>(header.high_pc);
  const auto bins = number_in<std::uint32_t>(header.hist_size);
  data.hits_per_second = number_in<int>(header.prof_rate);
  // profil(3) counts an address in bin (address - low) / 2 * scale / 65536. glibc rounds the scale
  // in floats, and in a large program any other rounding would be off by whole loops.
  const float ratio = std::min(2 * float(bins) / float(high - low), 1.0F);
  const std::uint64_t scale = high > low ? std::uint64_t(ratio * 65536) : 0;
  if (scale == 0 || data.hits_per_second <= 0) file.setstate(std::ios::failbit);
  for (std::uint64_t bin = 0; bin < bins && file && scale > 0; ++bin) {
    const auto hits = read_record<std::uint16_t>(file);
    // A bin's first byte may end an earlier instruction, but its last is in one that starts there.
    const address next_bin = low + 2 * (((bin + 1) * 65536 + scale - 1) / scale);
    if (hits > 0) data.hits.emplace_back(next_bin - 1, hits);
  }
}

gprof_data read_gprof_data(std::istream& file, const std::string& program) {
  gprof_data data;
  const auto header = read_record<gmon_hdr>(file);
  if (std::string_view(header.cookie, sizeof header.cookie) != GMON_MAGIC) {
    file.setstate(std::ios::failbit);
  }
  while (file && file.peek() != std::istream::traits_type::eof()) {
    const int tag = file.get();
    if (tag == GMON_TAG_TIME_HIST) {
      read_histogram(file, data);
    } else if (tag == GMON_TAG_CG_ARC) {
      const auto arc = read_record<gmon_cg_arc_record>(file);
      data.arcs.push_back({number_in<address>(arc.from_pc), number_in<address>(arc.self_pc),
                           number_in<std::uint32_t>(arc.count)});
    } else {
      file.setstate(std::ios::failbit);
    }
  }
  if (file.fail() || data.hits_per_second == 0) {
    throw std::runtime_error(fmt::format(
        "the gprof data of {} is damaged: check that the temporary folder has room, and that the "
        "program is a 64-bit one",
        program));
  }
  return data;
}

// How well the x86-64 code before a return address looks like a call of the callee: 3 for one by
// name, 2 for one of another function, which may have jumped on to it, 1 for one through a pointer.
int likeness_to_call(const binary& program, address after, address callee) {
  constexpr std::size_t size = 5;
  const std::string_view code = program.code_at(after - size).substr(0, size);
  if (code.size() < size) return 0;
  if (code[0] == '\xE8') {
    std::int32_t distance = 0;
    std::memcpy(&distance, &code[1], sizeof distance);
    const address target = after + static_cast<address>(distance);
    if (target == callee) return 3;
    if (program.function_of(target) == target) return 2;
  }
  const auto is_indirect = [&](std::size_t at, unsigned mode) {
    return code[at] == '\xFF' && (static_cast<unsigned char>(code[at + 1]) & 0xF8U) == mode;
  };
  return is_indirect(3, 0xD0) || is_indirect(3, 0x10) || is_indirect(2, 0x50) ? 1 : 0;
}

// An arc's window may reach out of a loop, so this looks in it for the calls themselves.
std::vector<address> calls_of(const binary& program, const gprof_data::arc& arc) {
  constexpr address window = 2 * sizeof(long);
  const address callee = program.function_of(arc.to);
  std::vector<address> calls{arc.from + window / 2 - 1};
  int best = 0;
  for (address after = arc.from; after < arc.from + window; ++after) {
    const int likeness = likeness_to_call(program, after, callee);
    if (likeness == 0 || likeness < best) continue;
    if (likeness > best) calls.clear();
    best = likeness;
    calls.push_back(after - 1);
  }
  return calls;
}

void add_process(const std::string& path, const gprof_data& data, code_map& code,
                 measurement& result) {
  const binary& program = code.binary_at(path);
  call_graph graph;
  for (const gprof_data::arc& arc : data.arcs) {
    if (arc.count == 0) continue;
    const std::vector<address> calls = calls_of(program, arc);
    for (const address call : calls) {
      graph.add_calls(program.function_of(call), program.function_of(arc.to),
                      arc.count / double(calls.size()), code.origin_of(path, call).loops);
    }
  }
  for (const auto& [instruction, hits] : data.hits) {
    call_graph::fractions loops = graph.loops_over(program.function_of(instruction));
    for (const id loop : code.origin_of(path, instruction).loops) loops[loop] = 1;
    for (const auto& [loop, fraction] : loops) result.samples_in[loop] += hits * fraction;
    result.samples += hits;
    result.seconds += hits / double(data.hits_per_second);
  }
}

}  // namespace

std::optional<measurement> run_for_gprof(const user_command& command, const advice& found,
                                         code_map& code) {
  child shell({command.words()});
  shell.wait();
  command.check_outcome();
  if (!command.has_gprof_data()) return std::nullopt;

  measurement result(found);
  // The data does not say which program wrote it, but the file's name has the process's number.
  for (const auto& [process, program] : shell.programs()) {
    std::ifstream file(command.gprof_data_of(process), std::ios::binary);
    if (file) add_process(program, read_gprof_data(file, program), code, result);
  }
  const double unseen = shell.user_seconds() - result.seconds;
  if (unseen > 0.1 && unseen > 0.25 * shell.user_seconds()) {
    result.warnings.push_back(fmt::format(
        "gprof saw only {:.2f} s of {:.2f} s, and the shares leave out the rest: use perf to count "
        "the time in shared libraries and other programs",
        result.seconds, shell.user_seconds()));
  }
  return result;
}

}  // namespace tally::advisor

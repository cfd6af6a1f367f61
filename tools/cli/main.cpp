// The tally command: its options, its help and its exit status.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <iostream>
#include <system_error>
#include <tally/team.hpp>

#include "compile.hpp"
#include "info.hpp"
#include "pi.hpp"
#include "run/run.hpp"
#include "together.hpp"
#include "usage_error.hpp"

namespace tally::cli {
namespace {

constexpr int work_failed = 1;
constexpr int bad_usage = 2;

CLI::App& add_pi(CLI::App& app, pi_options& options) {
  CLI::App& pi = *app.add_subcommand("pi", "Estimate pi, with the same bits on any hardware");
  pi.add_option("--method", options.method, "Random darts, or the midpoint rule")
      ->check(CLI::IsMember({"darts", "midpoint"}))
      ->type_name("")
      ->capture_default_str();
  pi.add_option("--samples", options.samples, "Darts or steps: 1e10, 10_000, 10,000,000, 2^30, 5G")
      ->type_name("N")
      ->capture_default_str();
  pi.add_option("--trials", options.trials, "Make this many estimates at once, of N samples each")
      ->type_name("K");
  pi.add_option("--seed", options.seed, "Chooses the darts")->type_name("S")->default_str("1");
  pi.add_option("--device", options.device, "auto takes a GPU if there is one")
      ->check(CLI::IsMember({"auto", "cpu", "gpu"}))
      ->type_name("")
      ->capture_default_str();
  pi.add_option("--threads", options.threads, "Run on this many CPU threads; 0 for OpenMP's count")
      ->type_name("T");
  pi.add_flag("--json", options.json, "Print one JSON object");
  pi.footer(R"(Examples:
  tally pi --samples 1e10 --seed 7
  tally pi --method midpoint --samples 2^30 --threads 1
  tally pi --trials 10 --samples 1e9
  tally pi --device gpu --json
  tally run -np 4 tally pi)");
  return pi;
}

CLI::App& add_run(CLI::App& app, run_options& options) {
  CLI::App& run = *app.add_subcommand("run", "Run a program as several PEs on this machine");
  run.add_option("-n,--np", options.pes, "How many PEs; -np is the same")->type_name("N");
  run.add_option("--heap", options.heap, "Each PE's symmetric heap: 512M, 1.5G")->type_name("SIZE");
  run.add_option("--timeout", options.timeout,
                 "End the job after this long, with who waits for what")
      ->type_name("SECONDS");
  run.add_flag("--no-bind", options.no_bind, "Let every PE run on any core");
  // Scripts for Open MPI's oshrun pass these, and both hold anyway.
  run.add_flag("--oversubscribe,--allow-run-as-root")->group("");
  // And those for nvshmrun this, which limits the PEs of a machine.
  run.add_option("--ppn")->group("");
  run.footer(R"(The program and its arguments follow the options. The exit status is that of the
first PE to fail.

Examples:
  tally run -np 4 ./program input.txt
  tally run -np 8 --heap 2G --timeout 600 ./program
  tally run -np 3 tally pi)");
  return run;
}

// Takes the program and its arguments off the end, so that the parser never reads them as options.
std::vector<std::string> take_command(std::vector<std::string>& arguments) {
  auto word = arguments.begin() + 1;
  for (; word != arguments.end() && word->starts_with('-') && *word != "--"; ++word) {
    if (*word == "-np" || *word == "-ppn") word->insert(0, "-");
    const bool has_value = *word == "-n" || *word == "--np" || *word == "--ppn" ||
                           *word == "--heap" || *word == "--timeout";
    if (has_value && word + 1 != arguments.end()) ++word;
  }
  std::vector command(word != arguments.end() && *word == "--" ? word + 1 : word, arguments.end());
  arguments.erase(word, arguments.end());
  return command;
}

void add_info(CLI::App& app, bool& json) {
  CLI::App& info = *app.add_subcommand("info", "Show what this machine and this build have");
  info.add_flag("--json", json, "Print one JSON object");
  info.footer("Examples:\n  tally info\n  tally info --json");
  info.callback([&] { run_info(json); });
}

// These take their arguments past the parser, which only lists them.
constexpr const char* compiler_help = R"(Compile and link against tally
Usage: tally cc|c++ [--show] [--cuda] ARGS...

ARGS go to the compiler: cc, c++, or for .cu files nvcc. TALLY_CC, TALLY_CXX and
TALLY_NVCC name others. It optimizes with -O2 unless ARGS hold another level.

Options:
  --show    Print the command, and do not run it
  --cuda    Use nvcc with no .cu file, as to link objects that it compiled

Examples:
  tally c++ sum.cpp -o sum
  tally c++ sum.cu -o sum
  tally c++ -rdc=true main.cu integrand.cu -o pi
  TALLY_CXX=clang++ tally c++ -c sum.cpp
)";

// Returns false if the user asked for help or the version, which PE 0 has then printed.
bool parse(CLI::App& app, const std::vector<std::string>& arguments, const team& pes) {
  try {
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));
    return true;
  } catch (const CLI::Success& request) {
    if (pes.rank() == 0) app.exit(request);
    return false;
  } catch (const CLI::ParseError& error) {
    const auto given = app.get_subcommands();
    throw usage_error(fmt::format("{}; see `tally {}--help`", error.what(),
                                  given.empty() ? "" : given[0]->get_name() + " "));
  }
}

int run(std::vector<std::string> arguments, const team& pes) {
  if (!arguments.empty() && arguments[0] == "help") {
    arguments.erase(arguments.begin());
    arguments.emplace_back("--help");
  }
  if (!arguments.empty() && (arguments[0] == "cc" || arguments[0] == "c++")) {
    if (arguments.size() == 2 && (arguments[1] == "--help" || arguments[1] == "-h")) {
      fmt::print("{}", compiler_help);
    } else {
      run_compiler(arguments[0] == "cc" ? language::c : language::cxx,
                   {arguments.begin() + 1, arguments.end()});
    }
    return 0;
  }

  CLI::App app("Exact parallel sums: the same bits on one core, a GPU or a cluster", "tally");
  app.set_version_flag("--version", "tally " + version());
  app.require_subcommand(0, 1);
  pi_options pi;
  const CLI::App& estimator = add_pi(app, pi);
  run_options job;
  const CLI::App& launcher = add_run(app, job);
  if (!arguments.empty() && arguments[0] == "run") job.command = take_command(arguments);
  bool info_as_json = false;
  add_info(app, info_as_json);
  app.add_subcommand("cc", "Compile and link C against tally");
  app.add_subcommand("c++", "Compile and link C++ or CUDA against tally");
  app.footer(R"(Examples:
  tally pi --samples 1e9
  tally c++ program.cpp -o program
  tally run -np 4 ./program
  tally pi --help

Exit status: 0 success, 1 the work failed, 2 bad usage or input)");
  bool has_work = false;
  together(pes, [&] { has_work = parse(app, arguments, pes); });
  if (!has_work) return 0;
  if (app.get_subcommands().empty()) {
    throw usage_error("choose a command: pi, run, info, cc or c++; see `tally --help`");
  }
  if (estimator.parsed()) run_pi(pi, pes);
  return launcher.parsed() ? run_job(job) : 0;
}

// One line, whatever the user's text held. It allocates nothing, since memory may have run out.
// The PEs fail together, so the first speaks for all.
int fail(const team& pes, std::string_view message, int status) {
  if (pes.rank() > 0) return status;
  std::cerr << "tally: ";
  for (const char c : message) std::cerr << (c == '\n' || c == '\r' ? ' ' : c);
  std::cerr << '\n';
  return status;
}

// Returns the exit status. A command that divides its work joins the launcher's PEs first.
int run_and_report(int argc, char** argv, team& pes) {
  try {
    if (argc > 1 && argv[1] == std::string_view("pi")) pes = world();
    const int status = run({argv + 1, argv + argc}, pes);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot write the result");
    }
    return status;
  } catch (const usage_error& error) {
    return fail(pes, error.what(), bad_usage);
  } catch (const std::bad_alloc&) {
    return fail(pes, "out of memory: free some, or raise the limit that `ulimit -v` shows",
                work_failed);
  } catch (const std::exception& error) {
    return fail(pes, error.what(), work_failed);
  }
}

}  // namespace
}  // namespace tally::cli

int main(int argc, char** argv) {
  tally::team pes;
  const int status = tally::cli::run_and_report(argc, argv, pes);
  pes.barrier();  // a launcher ends the job at the first failure, so let PE 0 say why
  return status;
}

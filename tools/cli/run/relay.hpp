// Passes the PEs' output on, in whole lines. It has a thread of its own, so that a slow reader
// holds up nothing but the output.
#pragma once

#include <string>
#include <vector>

#include "team/system.hpp"

namespace tally::cli {

struct pipe_ends {
  detail::descriptor read;
  detail::descriptor write;
};

pipe_ends make_pipe();

class output_relay {
 public:
  output_relay();
  ~output_relay() { (void)finish(); }
  output_relay(const output_relay&) = delete;
  output_relay& operator=(const output_relay&) = delete;

  // Makes these the standard output and error of the process that calls it.
  struct inlet {
    detail::descriptor output;
    detail::descriptor errors;  // closed where both go to one file, which keeps them in order

    void connect() const;
  };
  inlet add_inlet();

  // From here on, this process's own messages go through it too, after what the PEs have written.
  void start();

  // Passes on what is left. Returns the errno of a failed write, or 0.
  int finish();

 private:
  struct outlet {
    detail::descriptor file;
    bool is_terminal = false;
    int open_line = -1;  // the source whose line has not ended
    int error = 0;
  };

  struct source {
    int number;
    detail::descriptor pipe;
    outlet* to;
    std::string held;
    detail::clock::time_point last_read;
  };

  detail::descriptor add_source(outlet& to);
  void run();
  static bool read_from(source& from);
  static void pass_on(source& from, std::size_t size);

  outlet output_;
  outlet errors_;
  bool has_one_outlet_;
  std::vector<source> sources_;
  pipe_ends stop_ = make_pipe();
  std::thread thread_;
};

}  // namespace tally::cli

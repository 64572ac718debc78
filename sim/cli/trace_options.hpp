#pragma once

#include <deque>

#include "cli/outputs.hpp"
#include "report/waveform/waveform.hpp"
#include "run/run.hpp"

namespace esesim {

/// `--vcd` and its companions, and `--dram-trace`.
std::vector<Option> trace_options();

/// For `--list-signals`: the design's signals in every channel, or those that `--trace` matches.
std::string list_signals(const Arguments& arguments, const Design& design);

/// The files that are written while a simulation runs.
class Traces {
 public:
  /// Opens those that the options ask for, and has `request` fill them.
  Traces(const Arguments& arguments, Outputs& files, RunRequest& request);

  /// After the run: completes the files, and says in lines for the text report what they hold.
  std::string finish(const Json& report);

 private:
  struct RequestTrace {
    OutputFile* file = nullptr;
    std::uint64_t lines = 0;
  };

  void open_waveform(const Arguments& arguments, Outputs& files, RunRequest& request);
  void open_request_traces(const Arguments& arguments, Outputs& files, RunRequest& request);
  std::string finish_waveform();

  OutputFile* dump_ = nullptr;
  OutputFile* layout_ = nullptr;
  OutputFile* filter_ = nullptr;
  WaveformContents waveform_;
  std::deque<RequestTrace> requests_;  ///< by memory
};

}  // namespace esesim

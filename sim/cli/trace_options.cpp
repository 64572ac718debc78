#include "cli/trace_options.hpp"

#include "report/request_trace.hpp"
#include "report/text_lines.hpp"
#include "support/error.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

CycleWindow parse_cycle_window(const std::string& text) {
  const std::vector<std::string> ends = split(text, ':');
  if (ends.size() != 2) {
    refuse("--cycles takes A:B, A: or :B, not '{}'", text);
  }
  const auto cycle = [](const std::string& number, Cycle if_absent) {
    return trimmed(number).empty()
               ? if_absent
               : static_cast<Cycle>(parse_integer("--cycles", number, 0, 1'000'000'000'000'000));
  };
  const CycleWindow window{cycle(ends[0], 0), cycle(ends[1], UINT64_MAX)};
  if (window.end <= window.first) {
    refuse("--cycles {} is empty: it runs from the first cycle up to, not including, the second",
           text);
  }
  return window;
}

/// A pipe or a device has nothing beside it.
bool is_stream(const OutputFile& file) {
  return file.is_standard_output() || std::filesystem::is_other(file.path());
}

}  // namespace

std::vector<Option> trace_options() {
  return {
      {"vcd", "FILE", "write a waveform, and a GTKWave layout beside it"},
      {"trace", "GLOB", "signals or scopes for --vcd (default: all but channels 1 and up)", true},
      {"cycles", "A:B", "limit --vcd to the cycles from A up to, not including, B"},
      {"list-signals", "", "do not run; list the signals, or those that --trace matches"},
      {"dram-trace", "FILE", "write memory 0's requests for esesim dram; again for memory 1", true},
  };
}

std::string list_signals(const Arguments& arguments, const Design& design) {
  const SignalSelection selection(
      arguments.has("trace") ? arguments.all("trace") : std::vector<std::string>{"*"},
      engine_of(design).folded_scope);
  std::string text;
  engine_of(design).elaborate(design, [&] { text = signal_list(selection); });
  return text;
}

Traces::Traces(const Arguments& arguments, Outputs& files, RunRequest& request) {
  for (const char* option : {"trace", "cycles"}) {
    if (arguments.has(option) && !arguments.has("vcd")) {
      refuse("--{} selects what goes into a waveform, so it needs --vcd FILE", option);
    }
  }
  if (arguments.has("vcd")) {
    open_waveform(arguments, files, request);
  }
  open_request_traces(arguments, files, request);
}

void Traces::open_waveform(const Arguments& arguments, Outputs& files, RunRequest& request) {
  if (request.timing_only) {
    refuse("--timing-only computes no values, so --vcd would show wrong ones");
  }
  const CycleWindow window = parse_cycle_window(arguments.text("cycles").value_or(":"));
  const SignalSelection selection(arguments.all("trace"), engine_of(request.design).folded_scope);
  dump_ = files.open("vcd");
  if (!is_stream(*dump_)) {
    const GtkwaveFiles names(dump_->path());
    const ReadingOwnOutput own;
    layout_ = is_users_layout(names.layout) ? nullptr : &files.open_path(names.layout);
    filter_ = &files.open_path(names.filter);
  }
  request.fold = request.fold && !selection.needs_every_copy();
  request.observers.makers.emplace_back([this, selection, window](Board& board) {
    return trace_waveform(board, selection, window, *dump_, waveform_);
  });
}

void Traces::open_request_traces(const Arguments& arguments, Outputs& files, RunRequest& request) {
  for (const std::string& path : arguments.all("dram-trace")) {
    if (request.design.ideal_memory) {
      refuse("--dram-trace needs memory.model={}: ideal memory is sent no requests",
             request.design.dram.model);
    }
    request.observers.makers.emplace_back([this, memory = requests_.size()](Board& board) {
      return trace_requests(board, memory, *requests_[memory].file, requests_[memory].lines);
    });
    requests_.push_back({&files.open_named("dram-trace", path)});
  }
}

std::string Traces::finish(const Json& report) {
  TextLines lines;
  if (dump_ != nullptr) {
    lines.add_sentence("Waveform", finish_waveform());
  }
  if (!requests_.empty()) {
    std::vector<std::string> items;
    items.reserve(requests_.size() + 1);
    for (const RequestTrace& trace : requests_) {
      items.push_back(fmt::format("{}: {} of memory {}", trace.file->path().string(),
                                  plural(trace.lines, "request"), items.size()));
    }
    if (items.size() < report.at("dram").at("memories").size()) {
      items.push_back(fmt::format("give --dram-trace again for memory {}", items.size()));
    }
    lines.add("DRAM trace", items, "; ");
  }
  return lines.text();
}

std::string Traces::finish_waveform() {
  const GtkwaveFiles names(dump_->path());
  std::string text = fmt::format(
      "{}: {}, cycles {} to {}", names.dump.string(), plural(waveform_.signals.size(), "signal"),
      with_commas(waveform_.cycles.first), with_commas(waveform_.cycles.end - 1));
  if (filter_ != nullptr) {
    filter_->write(gtkwave_filter(waveform_.signals));
    text += fmt::format("; open with gtkwave {}{}", names.layout.string(),
                        layout_ == nullptr ? " (your own layout, left as it is)" : "");
  }
  if (layout_ != nullptr) {
    layout_->write(gtkwave_layout(waveform_, names));
  }
  return text;
}

}  // namespace esesim

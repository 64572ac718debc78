#include "cli/commands.hpp"
#include "cli/design_options.hpp"
#include "cli/outputs.hpp"
#include "cli/trace_options.hpp"
#include "report/html/pages.hpp"
#include "report/run_report.hpp"
#include "support/json.hpp"
#include "support/npz.hpp"
#include "support/progress.hpp"

namespace esesim {
namespace {

ExitStatus run_once(const Arguments& arguments) {
  RunRequest request = read_request(arguments);
  if (arguments.has("list-signals")) {
    print(list_signals(arguments, request.design));
    return ExitStatus::ok;
  }
  Outputs files(arguments);
  OutputFile* output_file = files.open("output");
  OutputFile* html_file = files.open("html");
  Traces traces(arguments, files, request);
  RunHistory history;
  if (html_file != nullptr) {
    request.observers.makers.emplace_back(
        [&](Board& board) { return record_history(board, history); });
  }

  ProgressBar progress("simulating");
  request.observers.on_progress = [&](double share) { progress.show(share); };
  const Job job = prepare(std::move(request));
  files.protect();
  Arrays outputs;
  const Result result = run(job, output_file != nullptr ? &outputs : nullptr);
  progress.clear();
  require_bit_exact(result);
  Json report = to_json(result);
  read_origin(arguments).write_into(report);

  if (output_file != nullptr) {
    write_arrays(*output_file, outputs);
  }
  if (html_file != nullptr) {
    Json shown = report;
    make_paths_relative(shown, html_file->path().parent_path());
    html_file->write(run_html(result, shown, history));
  }
  make_paths_relative(report, files.json_folder());
  files.write_json(report);
  files.commit(text_report(result) + traces.finish(report));
  return ExitStatus::ok;
}

}  // namespace

Command run_command() {
  std::vector<Option> options = job_options({
      {"output", "FILE", "write the results, as .npy or .npz"},
      {"json", "FILE", "write the whole report; - is standard output"},
      {"html", "FILE", "write the report as one offline page, with charts"},
      {"timing-only", "", "skip the values; the cycle counts are the same"},
      {"no-fold", "", "give every channel its own modules; the results are the same"},
  });
  std::ranges::copy(trace_options(), std::back_inserter(options));
  return {"run", "[DESIGN]", "Simulate a design on a workload, and report where the time goes",
          options, run_once};
}

}  // namespace esesim

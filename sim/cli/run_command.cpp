#include "cli/commands.hpp"
#include "cli/design_options.hpp"
#include "cli/outputs.hpp"
#include "report/run_report.hpp"
#include "report/text_report.hpp"
#include "support/json.hpp"
#include "support/npz.hpp"
#include "support/progress.hpp"

namespace esesim {
namespace {

ExitStatus run_once(const Arguments& arguments) {
  RunRequest request = read_request(arguments);
  Outputs files(arguments);
  OutputFile* json_file = files.open("json");
  OutputFile* output_file = files.open("output");

  ProgressBar progress("simulating");
  request.observers.on_progress = [&](double share) { progress.show(share); };
  const Job job = prepare(std::move(request));
  files.protect(job.workload.files);
  Arrays outputs;
  Json report = run(job, output_file != nullptr ? &outputs : nullptr);
  progress.clear();
  require_bit_exact(report);

  if (output_file != nullptr) {
    write_arrays(*output_file, outputs);
  }
  if (json_file != nullptr) {
    make_paths_relative(report, json_file->path().parent_path());
    json_file->write(json_text(report));
  }
  files.commit(text_report(report));
  return ExitStatus::ok;
}

}  // namespace

Command run_command() {
  return {"run", "[DESIGN]", "Simulate a design on a workload, and report where the time goes",
          job_options({
              {"output", "FILE", "write the results, as .npy or .npz"},
              {"json", "FILE", "write the whole report; - is standard output"},
              {"timing-only", "", "skip the values; the cycle counts are the same"},
              {"no-fold", "", "give every channel its own modules; the results are the same"},
          }),
          run_once};
}

}  // namespace esesim

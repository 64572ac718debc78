#include <algorithm>

#include "cli/commands.hpp"
#include "cli/design_options.hpp"
#include "cli/jobs_option.hpp"
#include "cli/outputs.hpp"
#include "study/compare.hpp"
#include "study/stored_run.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

/// All run the first design's workload, unless -w names another.
std::vector<ComparedDesign> read_compared(const Arguments& arguments) {
  const std::vector<Design> loaded = load_compared(arguments.operands, arguments.all("set"));
  Arguments without_settings = arguments;
  without_settings.options.erase("set");
  RunRequest request = read_request(without_settings);
  const std::string workload =
      arguments.has("workload") ? request.design.workload : loaded[0].workload;
  for (const auto& file : {request.input, request.calibration}) {
    if (file) {
      require_rereadable(*file);
    }
  }
  std::vector<ComparedDesign> compared;
  for (const Design& design : loaded) {
    request.design = design;
    request.design.workload = workload;
    const bool unique = std::ranges::count(loaded, design.name, &Design::name) == 1;
    const std::string& source = arguments.operands[compared.size()];
    DesignOrigin origin = DesignOrigin::of_source(source);
    origin.add_overrides(arguments.all("set"));
    if (arguments.has("workload") || design.workload != workload) {
      origin.overrides.insert("workload");
    }
    compared.push_back({unique ? design.name : source, request, origin});
  }
  return compared;
}

ExitStatus compare_designs(const Arguments& arguments) {
  std::vector<ComparedDesign> compared = read_compared(arguments);
  Outputs files(arguments);
  OutputFile* json_file = files.open("json");
  run_compared(compared, read_jobs(arguments).value_or(available_cores()));

  std::size_t refusals = 0;
  std::size_t faults = 0;
  std::vector<std::string> reasons;
  for (const ComparedDesign& design : compared) {
    refusals += design.outcome.status == JobResult::Status::refused ? 1 : 0;
    faults += design.outcome.status == JobResult::Status::faulty ? 1 : 0;
    if (reasons.empty() || design.outcome.text != compared[0].outcome.text) {
      reasons.push_back(design.name + ": " + design.outcome.text);
    }
  }
  if (refusals == compared.size()) {
    throw InputError(reasons.size() == 1 ? compared[0].outcome.text : join(reasons, "; "));
  }
  if (json_file != nullptr) {
    json_file->write(json_text(compare_json(compared, json_file->path().parent_path())));
  }
  files.commit(compare_text(compared));
  return faults > 0 ? ExitStatus::simulation_fault : ExitStatus::ok;
}

}  // namespace

Command compare_command() {
  return {"compare", "DESIGN...", "Show several designs side by side on one workload",
          job_options({
              {"json", "FILE", "write every design's report; - is standard output"},
              {"timing-only", "", "skip the values; the cycle counts are the same"},
              jobs_option(),
          }),
          compare_designs};
}

}  // namespace esesim

#include "cli/commands.hpp"
#include "cli/design_options.hpp"
#include "config/design_file.hpp"
#include "engines/sparse/export/export.hpp"
#include "report/text_lines.hpp"
#include "run/sparse_run.hpp"
#include "support/error.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

std::string export_summary(const Json& manifest, std::size_t files, const std::string& folder) {
  const std::size_t matrices = manifest["matrices"].size();
  std::string text = fmt::format(
      "Wrote {} to {}: {} {} on {}, {} of {}\n", plural(files, "file"), printable(folder), matrices,
      matrices == 1 ? "matrix" : "matrices", plural(manifest["config"]["pes"], "PE"),
      plural(manifest["streams"], "stream"), plural(manifest["steps"], "step"));
  for (const Json& mask : manifest["masks"]) {
    if (mask["written"] == false) {
      text += fmt::format("masks.npz leaves out {}, which is past its limit of {} elements\n",
                          printable(mask["name"].get<std::string>()), with_commas(most_elements));
    }
  }
  return text;
}

ExitStatus export_files(const Arguments& arguments) {
  const std::string out = arguments.required("out");
  RunRequest request = read_request(arguments);
  if (request.design.engine != EngineKind::sparse) {
    refuse("export writes the sparse engine's images, but the engine of {} is {}",
           request.design.name, design_json(request.design).value("engine", "dense"));
  }
  const Job job = prepare(std::move(request));
  const Compiled compiled = compile_job(job);
  ExportFolder folder(out);
  const Json manifest = export_job(folder, job, compiled);
  print(export_summary(manifest, folder.commit(manifest), out));
  return ExitStatus::ok;
}

}  // namespace

Command export_command() {
  return {"export", "[DESIGN]", "Write memory images, masks and expected outputs for a test bench",
          job_options({{"out", "DIR", "the folder; an earlier export there is replaced"}}),
          export_files};
}

}  // namespace esesim

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "config/source.hpp"
#include "support/error.hpp"
#include "workload/inspection.hpp"
#include "workload/readers.hpp"

namespace esesim {
namespace {

constexpr int inspection_schema_version = 1;

void add_workload_layers(const std::string& source, Inspection& inspection) {
  const Workload workload = load_workload(source, 1);
  inspection.files = workload.files;
  const Json summary = summarise_workload(workload);
  inspection.text += workload_text(summary);
  inspection.json.update(summary);
}

/// The graph is worth seeing most when it cannot be imported.
Inspection inspect_onnx_and_layers(const std::string& source) {
  const Inspection graph = inspect_onnx(short_path(source));
  Inspection inspection{graph.text + "\n", {{"graph", graph.json}}, graph.files};
  try {
    add_workload_layers(source, inspection);
  } catch (const InputError& error) {
    inspection.json["error"] = error.what();
  }
  return inspection;
}

ExitStatus inspect_workload(const Arguments& arguments) {
  const std::string source = resolve_source(workloads, arguments.operands.at(0));
  Outputs files(arguments);
  Inspection inspection;
  switch (workload_format(source)) {
    case WorkloadFormat::checkpoint:
      inspection = inspect_checkpoint(short_path(source));
      break;
    case WorkloadFormat::onnx:
      inspection = inspect_onnx_and_layers(source);
      break;
    default:
      add_workload_layers(source, inspection);
  }
  std::ranges::for_each(inspection.files, note_file_read);
  Json json = {{"schema_version", inspection_schema_version}};
  json.update(inspection.json);
  files.write_json(json);
  files.commit(inspection.text);
  if (inspection.json.contains("error")) {
    refuse("the graph does not import: {}", inspection.json["error"].get<std::string>());
  }
  return ExitStatus::ok;
}

}  // namespace

Command inspect_command() {
  return {"inspect",
          "WORKLOAD",
          "List the layers, shapes and densities of a workload or a checkpoint",
          {{"json", "FILE", "write them as JSON; - is standard output"}},
          inspect_workload};
}

}  // namespace esesim

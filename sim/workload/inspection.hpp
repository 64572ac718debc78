#pragma once

#include <string>
#include <vector>

#include "support/json.hpp"
#include "workload/workload.hpp"

/// Describes files and workloads for `esesim inspect`.
namespace esesim {

/// What `esesim inspect` says of a file, for the terminal and for `--json`.
struct Inspection {
  std::string text;
  Json json = Json::object();
  std::vector<Path> files = {};  ///< those that were read for it
};

/// A graph's inputs, outputs and nodes, with which are supported. It works on graphs that cannot
/// be imported.
Inspection inspect_onnx(const Path& path);

/// A workload's inputs, outputs and layers, with their shapes, weights and multiply-adds for one
/// step or image. It makes no synthetic weights, and counts non-zeros as a layer's own density
/// leaves them.
Json summarise_workload(const Workload& workload);

/// A bare checkpoint's tensors, and a workload file to start from.
Inspection inspect_checkpoint(const Path& path);

/// What `summarise_workload` found, as a table of layers.
std::string workload_text(const Json& summary);

}  // namespace esesim

#include "workload/onnx/onnx_workload.hpp"

#include <algorithm>

#include "support/error.hpp"
#include "workload/onnx/bindings.hpp"
#include "workload/onnx/graph_interface.hpp"
#include "workload/onnx/to_cnn.hpp"
#include "workload/onnx/to_network.hpp"
#include "workload/onnx/trace.hpp"

namespace esesim {
namespace {

/// For the dense engines, if the graph is of FC layers alone.
std::optional<Cnn> as_dense_layers(const importer::Dataflow& flow) {
  if (flow.streaming || std::ranges::any_of(flow.layers, &Layer::recurrent)) {
    return std::nullopt;
  }
  try {
    return to_cnn(flow);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

Workload import_model(importer::Model model) {
  Workload workload;
  workload.files = model.files;
  at_place(workload.files[0].string(), [&] {
    const importer::Dataflow flow = trace_graph(std::move(model));
    workload.host_notes = flow.host_notes();
    if (std::ranges::any_of(flow.operations,
                            [](const auto& operation) { return !!operation.window; })) {
      workload.cnn = to_cnn(flow);
      return;
    }
    const importer::LoopPlan plan(flow);
    workload.network = to_network(flow, plan);
    workload.interface = std::make_shared<importer::GraphInterface>(flow, plan);
    workload.cnn = as_dense_layers(flow);
  });
  return workload;
}

}  // namespace

Workload read_onnx_file(const Path& path) { return import_model(importer::read_model(path)); }

Workload read_onnx_workload(const Yaml& file, const Path& folder) {
  file.expect_keys({"name", "onnx", "constants", "inputs", "outputs", "state"});
  const Yaml& path = file.at("onnx");
  importer::Model model =
      at_place(path.where, [found = folder / path.text()] { return importer::read_model(found); });
  apply_bindings(file, folder, model);
  return import_model(std::move(model));
}

}  // namespace esesim

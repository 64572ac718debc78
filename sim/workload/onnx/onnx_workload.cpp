#include "workload/readers.hpp"

#include "support/error.hpp"
#include "workload/onnx/model.hpp"

namespace esesim {
namespace {

Workload import_model(importer::Model model) {
  const std::vector<Path> files = model.files;
  Workload workload = at_place(files[0].string(), [&] { return trace_graph(std::move(model)); });
  workload.files = files;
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

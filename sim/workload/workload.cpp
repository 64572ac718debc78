#include "workload/workload.hpp"

#include "config/source.hpp"
#include "support/error.hpp"
#include "support/line_reader.hpp"
#include "support/packed_file.hpp"
#include "support/text.hpp"
#include "workload/checkpoint/checkpoint.hpp"
#include "workload/matrix/matrix_files.hpp"
#include "workload/readers.hpp"
#include "workload/workload_builder.hpp"

namespace esesim {
namespace {

/// y = A x.
Workload matrix_workload(SparseMatrix weights, bool seeded) {
  Matrix matrix{.name = "A", .rows = weights.rows(), .columns = weights.columns(), .tensor = "A"};
  matrix.seeded = seeded;
  matrix.weights = std::make_shared<SparseMatrix>(std::move(weights));
  WorkloadBuilder builder;
  Graph& graph = builder.graph;
  const View x = builder.add_input({"input", {matrix.columns}, true}, {matrix.columns});
  const View y = graph.add({.op = Op::product,
                            .inputs = {x},
                            .matrix = graph.add_matrix(std::move(matrix)),
                            .layer = graph.add_layer({"A", "matrix"})},
                           {"A"});
  builder.add_output("output", y, {y.size});
  return builder.finish();
}

[[noreturn]] void refuse_without_layers(const Yaml& file) {
  std::vector<std::string> keys;
  for (const Yaml& entry : file.map()) {
    keys.push_back(entry.key);
  }
  file.fail(
      fmt::format("a workload file needs 'layers', or else 'onnx'{}",
                  keys.empty() ? "" : "; this one has '" + excerpt(join(keys, "', '")) + "'"));
}

Workload archived_matrix_workload(const Path& path, unsigned seed) {
  const std::string member = find_matrix_member(path);
  return workload_format(member) == WorkloadFormat::smtx
             ? matrix_workload(read_smtx(path, seed, member), true)
             : matrix_workload(read_matrix_market(path, member), false);
}

Workload read_yaml_workload(const Yaml& file, const Path& folder, unsigned seed) {
  Workload workload;
  if (file.find("onnx") != nullptr) {
    workload = read_onnx_workload(file, folder);
  } else if (file.find("layers") == nullptr) {
    refuse_without_layers(file);
  } else {
    workload = read_layer_list(file, folder, seed);
  }
  if (const Yaml* name = file.find("name")) {
    workload.name = name->text();
  }
  return workload;
}

Workload read_by_format(const std::string& source, const Path& path, unsigned seed) {
  switch (workload_format(source)) {
    case WorkloadFormat::onnx:
      return read_onnx_file(path);
    case WorkloadFormat::matrix_market:
      return matrix_workload(read_matrix_market(path), false);
    case WorkloadFormat::smtx:
      return matrix_workload(read_smtx(path, seed), true);
    case WorkloadFormat::matrix_archive:
      return archived_matrix_workload(path, seed);
    case WorkloadFormat::scipy_matrix:
      return matrix_workload(read_scipy_matrix(path), false);
    case WorkloadFormat::dense_matrix:
      return matrix_workload(read_dense_matrix(path), false);
    case WorkloadFormat::topology:
      return read_topology(path);
    case WorkloadFormat::checkpoint:
      // Opening it first refuses a pickle, or a missing file, in better words.
      refuse(
          "{0} holds weights but no layers; `esesim inspect {0}` suggests a workload file for it",
          Checkpoint(path).path().string());
    default:
      refuse_foreign_format(path);
      return read_yaml_workload(read_source(workloads, source), path.parent_path(), seed);
  }
}

}  // namespace

Workload load_workload(const std::string& source, unsigned seed) {
  const Path path = is_preset(source) ? Path() : short_path(source);
  Workload workload = read_by_format(source, path, seed);
  if (workload.name.empty()) {
    workload.name = without_compression(source).stem().string();
  }
  if (!path.empty()) {
    std::erase(workload.files, path);
    workload.files.insert(workload.files.begin(), path);
  }
  return workload;
}

}  // namespace esesim

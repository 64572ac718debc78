#include "workload/workload.hpp"

#include "config/source.hpp"
#include "support/error.hpp"
#include "support/line_reader.hpp"
#include "support/packed_file.hpp"
#include "support/text.hpp"
#include "support/transformed.hpp"
#include "workload/checkpoint/checkpoint.hpp"
#include "workload/readers.hpp"

namespace esesim {
namespace {

Workload read_yaml_workload(const Yaml& file, const Path& folder, unsigned seed) {
  const bool is_onnx = file.find("onnx") != nullptr;
  if (!is_onnx && file.find("layers") == nullptr) {
    const std::string keys = excerpt(join(transformed(file.map(), &Yaml::key), "', '"));
    file.fail("a workload file needs 'layers', or else 'onnx'" +
              (keys.empty() ? "" : "; this one has '" + keys + "'"));
  }
  Workload workload =
      is_onnx ? importer::read_onnx_workload(file, folder) : read_layer_list(file, folder, seed);
  if (const Yaml* name = file.find("name")) {
    workload.name = name->text();
  }
  return workload;
}

Workload read_by_format(const std::string& source, const Path& path, unsigned seed) {
  switch (workload_format(source)) {
    case WorkloadFormat::onnx:
      return importer::read_onnx_file(path);
    case WorkloadFormat::matrix:
      return read_matrix_workload(path, seed);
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

#pragma once

#include <map>

#include "support/files.hpp"
#include "workload/onnx/value.hpp"

namespace onnx {
class SparseTensorProto;
class TensorProto;
}  // namespace onnx

namespace esesim::importer {

/// How an element type of ONNX's is stored, if it can be read. A boolean is a byte.
std::optional<ElementType> stored_type(std::int64_t type);

/// Turns a model's tensors into constants.
class TensorReader {
 public:
  explicit TensorReader(const Path& model) : folder_(absolute_path(model).parent_path()) {}

  /// Takes the raw data out of `proto`, so that a large model is not held twice.
  Value read(onnx::TensorProto& proto);
  Value read(onnx::SparseTensorProto& proto);
  /// The files beside the model from which tensors have been read.
  [[nodiscard]] std::vector<Path> external_files() const;

 private:
  std::string read_external(const onnx::TensorProto& proto, std::size_t size);

  Path folder_;
  std::map<Path, std::uint64_t> external_bytes_;     ///< how much has been read from each file
  std::size_t sparse_room_ = std::size_t{1} << 25U;  ///< elements that may still be filled in
};

}  // namespace esesim::importer

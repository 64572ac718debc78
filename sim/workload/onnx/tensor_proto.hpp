#pragma once

#include "workload/onnx/external_data.hpp"
#include "workload/onnx/value.hpp"

namespace onnx {
class SparseTensorProto;
class TensorProto;
}  // namespace onnx

namespace esesim::importer {

/// How an element type of ONNX's is stored, if it can be read. A boolean is a byte.
std::optional<ElementType> stored_type(std::int64_t type);
/// Whether an element type of ONNX's holds floats or integers that can be read.
bool is_real_type(std::int64_t type);
bool is_integer_type(std::int64_t type);

/// Turns a model's tensors into constants.
class TensorReader {
 public:
  explicit TensorReader(const Path& model) : external(model) {}

  /// Takes the raw data out of `proto`, so that a large model is not held twice.
  Value read(onnx::TensorProto& proto);
  Value read(onnx::SparseTensorProto& proto);

  ExternalData external;

 private:
  std::size_t sparse_room_ = std::size_t{1} << 25U;  ///< elements that may still be filled in
};

}  // namespace esesim::importer

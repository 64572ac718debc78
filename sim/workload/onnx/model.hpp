#pragma once

#include <map>
#include <set>

#include "support/files.hpp"
#include "workload/onnx/value.hpp"

/// An ONNX file as plain data.
namespace esesim::importer {

/// `std::monostate` stands for graphs and all else that no supported operator takes.
using Attribute = std::variant<std::monostate, std::int64_t, float, std::string,
                               std::vector<std::int64_t>, Reals, std::vector<std::string>, Value>;

struct OnnxNode {
  std::string name;                      ///< its first output's, if it has none
  std::string type;                      ///< with its domain in front, unless that is ONNX's own
  std::vector<std::string> inputs = {};  ///< an empty name is an optional tensor left out
  std::vector<std::string> outputs = {};
  std::map<std::string, Attribute> attributes = {};

  /// As messages name it.
  [[nodiscard]] std::string label() const { return type + " node '" + name + "'"; }
};

struct DeclaredAxis {
  std::optional<std::size_t> extent;  ///< or else it is free
  std::string name = {};
};

struct Declaration {
  std::string name;
  std::optional<std::vector<DeclaredAxis>> axes = std::nullopt;
  ElementType type = ElementType::float32;

  [[nodiscard]] bool whole_numbers() const { return type >= ElementType::int8; }
  [[nodiscard]] std::string shape_text() const;
};

struct Model {
  std::int64_t opset = 1;
  std::vector<Declaration> inputs;  ///< those with no initializer
  std::vector<Declaration> outputs;
  std::map<std::string, Declaration> inner_tensors;  ///< those whose shapes the file records
  std::map<std::string, Value> constants;
  std::vector<OnnxNode> nodes;
  std::vector<Path> files;  ///< its own, then its external data
  /// For each input that is state, the tensor that gives its next value.
  std::map<std::string, std::string> state;
};

Model read_model(const Path& path);
/// A serialised `TensorProto`, as ONNX's test cases hold their data.
Value read_tensor_file(const Path& path);

}  // namespace esesim::importer

#pragma once

#include <map>

#include "workload/onnx/value.hpp"
#include "workload/workload.hpp"

/// The importer of ONNX models. `read_model` gives a file as plain data, and `trace_graph`
/// evaluates its nodes on tensors whose values are not yet known, which leaves a `Graph` behind.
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

  /// The node as messages name it.
  [[nodiscard]] std::string label() const { return type + " node '" + name + "'"; }
};

struct DeclaredAxis {
  std::optional<std::size_t> extent;  ///< or else it is free
  std::string name = {};
};

/// What the file says of an input, an output or another tensor.
struct Declaration {
  std::string name;
  std::optional<std::vector<DeclaredAxis>> axes = std::nullopt;
  ElementType type = ElementType::float32;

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

/// How an element type of ONNX's is stored, if it can be read. A boolean is a byte.
std::optional<ElementType> stored_type(std::int64_t type);

Model read_model(const Path& path);
/// A serialised `TensorProto`, as ONNX's test cases hold their data.
Value read_tensor_file(const Path& path);

/// One reading of a graph's inputs: which of their axes count streams, and which steps.
struct InputAxes {
  std::vector<Layout> layouts;
  std::array<bool, 2> used = {};  ///< for each role, whether some input has such an axis
  Counts counts = {};
};

/// Folds a graph's constants, finds its batch and time axes, and follows its reshaping. Refuses,
/// with the name of the node, anything that it cannot keep exact.
Workload trace_graph(Model model);

}  // namespace esesim::importer

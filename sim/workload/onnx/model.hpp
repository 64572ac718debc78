#pragma once

#include <functional>
#include <map>
#include <span>

#include "workload/onnx/value.hpp"
#include "workload/workload.hpp"

/// The importer of ONNX models. `read_model` gives a file as plain data, and `trace_graph`
/// evaluates its nodes on tensors whose values are not yet known, which leaves a `Graph` behind.
namespace esesim::importer {

struct Subgraph;

/// `std::monostate` stands for all that no supported operator takes.
using Attribute =
    std::variant<std::monostate, std::int64_t, float, std::string, std::vector<std::int64_t>, Reals,
                 std::vector<std::string>, Value, std::shared_ptr<const Subgraph>>;

struct OnnxNode {
  std::string name;                      ///< its first output's, if it has none
  std::string type;                      ///< with its domain in front, unless that is ONNX's own
  std::vector<std::string> inputs = {};  ///< an empty name is an optional tensor left out
  std::vector<std::string> outputs = {};
  std::map<std::string, Attribute> attributes = {};
  /// So many of the last `inputs` are not its own, but tensors that its subgraphs read.
  std::size_t captured = 0;
  /// It quantises a tensor that is only ever turned back into real numbers, or it turns one back.
  bool round_trip = false;
  /// It quantises the result of a QOperator layer, which names no axis for several scales.
  bool needs_one_scale = false;
  /// The path of the PyTorch module that it was exported from, if that is known.
  std::optional<std::string> module = std::nullopt;
  bool attention_module = false;  ///< that module is an `nn.MultiheadAttention`
  bool recurrent_module = false;  ///< that module is an `nn.LSTM`, `nn.GRU` or `nn.RNN`

  /// For passes that run before nodes are checked: an attribute of another type counts as missing.
  [[nodiscard]] std::int64_t integer_or(const std::string& key, std::int64_t otherwise) const {
    const auto found = attributes.find(key);
    const auto* number =
        found != attributes.end() ? std::get_if<std::int64_t>(&found->second) : nullptr;
    return number != nullptr ? *number : otherwise;
  }
  /// The value of a Constant, in whichever way it is written. Any other node has none.
  [[nodiscard]] std::optional<Value> constant() const;
  [[nodiscard]] std::span<const std::string> own_inputs() const {
    return std::span(inputs).first(inputs.size() - captured);
  }
  /// The node as messages name it.
  [[nodiscard]] std::string label() const { return type + " node '" + name + "'"; }
};

/// A branch of an If, or the body of a Loop. Its initializers have become Constant nodes.
struct Subgraph {
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<OnnxNode> nodes;
};

/// Calls `visit` with each node, and with those of its subgraphs.
void each_node(const std::vector<OnnxNode>& nodes,
               const std::function<void(const OnnxNode&)>& visit);
/// Puts each node after those that give its inputs. Nodes that are in order stay as they are.
void sort_nodes(std::vector<OnnxNode>& nodes);
/// Turns the QOperator form of quantised layers, such as QLinearConv, into the QDQ form.
void rewrite_integer_layers(std::vector<OnnxNode>& nodes);
/// Sets `round_trip` in the nodes of a graph that has these outputs.
void mark_round_trips(std::vector<OnnxNode>& nodes, const std::vector<std::string>& outputs,
                      const std::map<std::string, Value>& constants);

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
  /// Inputs of one number that have become constants. Users' files may still hold them.
  std::map<std::string, float> fixed_inputs;
  bool synthetic = false;  ///< it came without its weights, and has been given seeded ones
};

/// How an element type of ONNX's is stored, if it can be read. A boolean is a byte.
std::optional<ElementType> stored_type(std::int64_t type);

Model read_model(const Path& path);
/// A serialised `TensorProto`, as ONNX's test cases hold their data.
Value read_tensor_file(const Path& path);

/// Makes constants of the scalar inputs that steer an If or a Loop, from the run's own input.
void fix_steering_inputs(Model& model, const RunSample& sample);
/// Gives the inputs' free axes the extents that the run's input has. Returns whether any changed.
bool fix_free_axes(Model& model, const RunSample& sample);
/// Gives seeded values to the inputs that are really weights, unless the run's input has them.
void synthesise_missing_weights(Model& model, const RunSample& sample, unsigned seed);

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

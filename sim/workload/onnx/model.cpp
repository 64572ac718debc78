// Reads ONNX's graphs into plain data. Only this file and tensor_reader.cpp need Protobuf.
#include "workload/onnx/model.hpp"

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/unknown_field_set.h>
#include <onnx/onnx_pb.h>

#include <set>

#include "support/error.hpp"
#include "support/text.hpp"
#include "support/transformed.hpp"
#include "workload/onnx/pytorch_names.hpp"
#include "workload/onnx/tensor_reader.hpp"

namespace esesim::importer {
namespace {

using google::protobuf::Arena;

/// Feeds Protobuf a file, and stops if the messages take far more memory than their bytes did.
class GuardedInput : public google::protobuf::io::CopyingInputStream {
 public:
  GuardedInput(const Path& path, const Arena& arena) : file_(open_input(path)), arena_(arena) {}

  int Read(void* buffer, int size) override {
    if (swollen()) {
      return -1;
    }
    const std::streamsize count = file_.read(static_cast<char*>(buffer), size).gcount();
    bytes_ += static_cast<std::uint64_t>(count);
    return static_cast<int>(count);
  }
  [[nodiscard]] bool swollen() const {
    return arena_.SpaceAllocated() > (std::uint64_t{48} << 20U) + 8 * bytes_;
  }

 private:
  std::ifstream file_;
  const Arena& arena_;
  std::uint64_t bytes_ = 0;
};

template <class Message>
Message& parse_message(const Path& path, Arena& arena, std::string_view what) {
  GuardedInput input(path, arena);
  google::protobuf::io::CopyingInputStreamAdaptor stream(&input, 1 << 16);
  Message& message = *Message::default_instance().New(&arena);
  const bool parsed = message.ParseFromZeroCopyStream(&stream);
  if (input.swollen()) {
    refuse("{} has too many parts for its size", path.string());
  }
  if (!parsed) {
    refuse("{} is truncated, or is not {}", path.string(), what);
  }
  return message;
}

bool is_own_domain(const std::string& domain) { return domain.empty() || domain == "ai.onnx"; }

std::shared_ptr<const Subgraph> read_subgraph(onnx::GraphProto& graph, TensorReader& tensors);

Attribute read_attribute(onnx::AttributeProto& proto, TensorReader& tensors) {
  switch (proto.type()) {
    case onnx::AttributeProto::INT:
      return std::int64_t{proto.i()};
    case onnx::AttributeProto::FLOAT:
      return proto.f();
    case onnx::AttributeProto::STRING:
      return proto.s();
    case onnx::AttributeProto::INTS:
      return std::vector<std::int64_t>(proto.ints().begin(), proto.ints().end());
    case onnx::AttributeProto::FLOATS:
      return Reals(proto.floats().begin(), proto.floats().end());
    case onnx::AttributeProto::STRINGS:
      return std::vector<std::string>(proto.strings().begin(), proto.strings().end());
    case onnx::AttributeProto::TENSOR:
      return stored_type(proto.t().data_type()) ? Attribute(tensors.read(*proto.mutable_t()))
                                                : Attribute();
    case onnx::AttributeProto::SPARSE_TENSOR:
      return tensors.read(*proto.mutable_sparse_tensor());
    case onnx::AttributeProto::GRAPH:
      return read_subgraph(*proto.mutable_g(), tensors);
    default:
      return {};
  }
}

/// The tensors that a node's subgraphs take from the graphs around them.
std::set<std::string> captured_by(const OnnxNode& node) {
  std::set<std::string> captured;
  for (const auto& [key, attribute] : node.attributes) {
    if (const auto* graph = std::get_if<std::shared_ptr<const Subgraph>>(&attribute)) {
      std::set<std::string> own((*graph)->inputs.begin(), (*graph)->inputs.end());
      std::set<std::string> read((*graph)->outputs.begin(), (*graph)->outputs.end());
      for (const OnnxNode& inner : (*graph)->nodes) {
        own.insert(inner.outputs.begin(), inner.outputs.end());
        read.insert(inner.inputs.begin(), inner.inputs.end());
      }
      std::ranges::set_difference(read, own, std::inserter(captured, captured.end()));
    }
  }
  return captured;
}

/// The value under a key of a node's metadata. That field is newer than some releases of ONNX's
/// library, so it is taken from the node's bytes.
std::string metadata_of(const onnx::NodeProto& proto, std::string_view key) {
  constexpr int metadata_field = 9;
  using google::protobuf::UnknownField;
  google::protobuf::UnknownFieldSet fields;
  fields.ParseFromString(proto.SerializeAsString());
  for (int index = 0; index < fields.field_count(); ++index) {
    const UnknownField& field = fields.field(index);
    onnx::StringStringEntryProto entry;
    if (field.number() == metadata_field && field.type() == UnknownField::TYPE_LENGTH_DELIMITED &&
        entry.ParseFromString(field.length_delimited()) && entry.key() == key) {
      return entry.value();
    }
  }
  return "";
}

OnnxNode read_node(onnx::NodeProto& proto, TensorReader& tensors) {
  OnnxNode node{proto.name(),
                (is_own_domain(proto.domain()) ? "" : proto.domain() + ".") + proto.op_type(),
                {proto.input().begin(), proto.input().end()},
                {proto.output().begin(), proto.output().end()}};
  for (const std::string& output : node.outputs) {
    node.name = node.name.empty() ? output : node.name;
  }
  for (onnx::AttributeProto& attribute : *proto.mutable_attribute()) {
    node.attributes[attribute.name()] =
        at_place(node.label() + ", attribute " + attribute.name(),
                 [&] { return read_attribute(attribute, tensors); });
  }
  proto.clear_attribute();
  find_module(node, metadata_of(proto, "namespace"));
  const std::set<std::string> captured = captured_by(node);
  node.inputs.insert(node.inputs.end(), captured.begin(), captured.end());
  node.captured = captured.size();
  return node;
}

Declaration read_declaration(const onnx::ValueInfoProto& proto) {
  const auto& tensor = proto.type().tensor_type();
  Declaration declaration{proto.name(), std::nullopt,
                          stored_type(tensor.elem_type()).value_or(ElementType::float32)};
  if (tensor.has_shape()) {
    auto& axes = declaration.axes.emplace();
    for (const auto& axis : tensor.shape().dim()) {
      const auto extent = static_cast<std::size_t>(axis.dim_value());
      axes.push_back(
          {axis.dim_value() > 0 ? std::optional(extent) : std::nullopt, axis.dim_param()});
    }
  }
  return declaration;
}

void read_graph(onnx::GraphProto& graph, TensorReader& tensors, Model& model) {
  const auto add_constant = [&](const std::string& name, auto& proto) {
    Value& value = model.constants[name];
    value = at_place("tensor '" + name + "'", [&] { return tensors.read(proto); });
    value.initializer = name;
  };
  for (onnx::TensorProto& proto : *graph.mutable_initializer()) {
    add_constant(proto.name(), proto);
  }
  for (onnx::SparseTensorProto& proto : *graph.mutable_sparse_initializer()) {
    add_constant(proto.values().name(), proto);
  }
  for (const onnx::ValueInfoProto& input : graph.input()) {
    if (!model.constants.contains(input.name())) {
      model.inputs.push_back(read_declaration(input));
    }
  }
  model.outputs = transformed(graph.output(), read_declaration);
  for (const onnx::ValueInfoProto& tensor : graph.value_info()) {
    model.inner_tensors[tensor.name()] = read_declaration(tensor);
  }
  for (onnx::NodeProto& node : *graph.mutable_node()) {
    model.nodes.push_back(read_node(node, tensors));
  }
  sort_nodes(model.nodes);
  rewrite_integer_layers(model.nodes);
  settle_modules(model);
  mark_round_trips(model.nodes, transformed(model.outputs, &Declaration::name), model.constants);
}

/// Protobuf's own limit on nesting bounds the depth of this recursion.
std::shared_ptr<const Subgraph> read_subgraph(onnx::GraphProto& graph, TensorReader& tensors) {
  Model inner;
  read_graph(graph, tensors, inner);
  Subgraph subgraph{transformed(inner.inputs, &Declaration::name),
                    transformed(inner.outputs, &Declaration::name),
                    {}};
  for (const auto& [name, value] : inner.constants) {
    subgraph.nodes.push_back({name, "Constant", {}, {name}, {{"value", value}}});
  }
  std::ranges::move(inner.nodes, std::back_inserter(subgraph.nodes));
  return std::make_shared<const Subgraph>(std::move(subgraph));
}

}  // namespace

std::string Declaration::shape_text() const {
  if (!axes) {
    return "of unknown shape";
  }
  const auto text = [](const DeclaredAxis& axis) {
    return axis.extent ? std::to_string(*axis.extent) : axis.name.empty() ? "?" : axis.name;
  };
  return "[" + join(transformed(*axes, text), ", ") + "]";
}

std::optional<Value> OnnxNode::constant() const {
  if (type != "Constant" || attributes.size() != 1) {
    return std::nullopt;
  }
  const auto& [key, attribute] = *attributes.begin();
  if (const auto* value = std::get_if<Value>(&attribute);
      value && (key == "value" || key == "sparse_value")) {
    return *value;
  }
  if (const auto* real = std::get_if<float>(&attribute); real && key == "value_float") {
    return Value::of({}, Reals{*real});
  }
  if (const auto* reals = std::get_if<Reals>(&attribute); reals && key == "value_floats") {
    return Value::of({Shape{reals->size()}}, *reals);
  }
  if (const auto* number = std::get_if<std::int64_t>(&attribute); number && key == "value_int") {
    return Value::of({}, Integers{{*number}});
  }
  if (const auto* list = std::get_if<std::vector<std::int64_t>>(&attribute);
      list && key == "value_ints") {
    return integer_list(transformed(*list, [](std::int64_t number) { return Integer{number}; }));
  }
  return std::nullopt;
}

Model read_model(const Path& path) {
  Arena arena;
  auto& proto = parse_message<onnx::ModelProto>(path, arena, "an ONNX model");
  // The operator sets come after the graph, so a file cut between the two still parses.
  if (!proto.has_graph() || (proto.opset_import().empty() && proto.ir_version() >= 3)) {
    refuse("{} is truncated, or is not an ONNX model", path.string());
  }
  Model model;
  for (const auto& opset : proto.opset_import()) {
    model.opset = is_own_domain(opset.domain()) ? opset.version() : model.opset;
  }
  TensorReader tensors(path);
  at_place(path.string(), [&] { read_graph(*proto.mutable_graph(), tensors, model); });
  model.files = tensors.external_files();
  model.files.insert(model.files.begin(), path);
  return model;
}

Value read_tensor_file(const Path& path) {
  Arena arena;
  auto& proto = parse_message<onnx::TensorProto>(path, arena, "an ONNX tensor");
  return at_place(path.string(), [&] { return TensorReader(path).read(proto); });
}

}  // namespace esesim::importer

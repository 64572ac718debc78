#include "onnx/graphs.hpp"

#include <google/protobuf/text_format.h>
#include <onnx/defs/parser.h>

#include "graph/random.hpp"
#include "support/error.hpp"
#include "support/workloads.hpp"

namespace esesim::test {

std::string graph_bytes(const std::string& text, const Arrays& constants, int opset) {
  onnx::ModelProto model;
  const std::string whole =
      fmt::format("<ir_version: 7, opset_import: [\"\" : {}]> g {}", opset, text);
  if (const auto status = onnx::OnnxParser::Parse(model, whole.c_str()); !status.IsOK()) {
    throw std::logic_error(status.ErrorMessage());
  }
  for (onnx::NodeProto& node : *model.mutable_graph()->mutable_node()) {
    for (std::string& input : *node.mutable_input()) {
      input = input == "none" ? "" : input;
    }
  }
  for (const auto& [name, array] : constants) {
    onnx::TensorProto& tensor = *model.mutable_graph()->add_initializer();
    const bool whole_numbers = name.starts_with("i_");
    tensor.set_name(name);
    tensor.set_data_type(whole_numbers ? onnx::TensorProto::INT64 : onnx::TensorProto::FLOAT);
    for (const std::size_t extent : array.shape) {
      tensor.add_dims(static_cast<std::int64_t>(extent));
    }
    for (const float value : array.values) {
      whole_numbers ? tensor.add_int64_data(static_cast<std::int64_t>(value))
                    : tensor.add_float_data(value);
    }
  }
  return model.SerializeAsString();
}

std::string model_bytes(const std::string& text) {
  onnx::ModelProto model;
  if (!google::protobuf::TextFormat::ParseFromString(text, &model)) {
    throw std::logic_error("not a model: " + text);
  }
  return model.SerializeAsString();
}

Array random_array(const Shape& shape, unsigned seed) {
  Array array{shape, std::vector<float>(element_count(shape))};
  Random random(seed, shape_text(shape));
  std::ranges::generate(array.values, [&] { return random.signed_unit(); });
  return array;
}

Arrays float_outputs(const Path& workload, const Arrays& inputs) {
  const Workload loaded = load_workload(workload.string(), 1);
  const Stimulus stimulus = inputs.empty()
                                ? loaded.interface->synthesise(loaded.network, 2, std::nullopt, 1)
                                : loaded.interface->accept(loaded.network, inputs, std::nullopt);
  return run_in_float(loaded, stimulus);
}

std::string refusal_of(const Path& workload, const Arrays& inputs) {
  try {
    float_outputs(workload, inputs);
    return "";
  } catch (const InputError& error) {
    return error.what();
  }
}

}  // namespace esesim::test

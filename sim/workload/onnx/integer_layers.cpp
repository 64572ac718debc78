// Rewrites the layers of the QOperator form, which take and give integers, in the QDQ form: the
// same layer on real numbers, between DequantizeLinear and QuantizeLinear nodes.
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "workload/onnx/model.hpp"

namespace esesim::importer {
namespace {

/// Where a layer has its inputs. Each operand is followed by its scale and its zero point.
struct IntegerLayer {
  std::string plain_type;
  std::size_t operands = 1;  ///< 0 for any number, which then follow the result's scale
  std::size_t result_scale = 3;
  std::size_t bias = 0;  ///< 0 if it takes none
};

const std::map<std::string, IntegerLayer>& integer_layers() {
  static const std::map<std::string, IntegerLayer> layers = {
      {"QLinearMatMul", {"MatMul", 2, 6}},
      {"QLinearConv", {"Conv", 2, 6, 8}},
      {"com.microsoft.QGemm", {"Gemm", 2, 7, 6}},
      {"com.microsoft.QLinearAdd", {"Add", 2, 6}},
      {"com.microsoft.QLinearMul", {"Mul", 2, 6}},
      {"com.microsoft.QLinearConcat", {"Concat", 0, 0}},
      {"com.microsoft.QLinearSigmoid", {"Sigmoid"}},
      {"com.microsoft.QLinearLeakyRelu", {"LeakyRelu"}},
      {"com.microsoft.QLinearSoftmax", {"Softmax"}},
      {"com.microsoft.QLinearAveragePool", {"AveragePool"}},
      {"com.microsoft.QLinearGlobalAveragePool", {"GlobalAveragePool"}},
  };
  return layers;
}

class LayerRewriter {
 public:
  LayerRewriter(const OnnxNode& node, std::vector<OnnxNode>& written)
      : node_(node), written_(written) {}

  void rewrite(const IntegerLayer& layer) {
    OnnxNode plain = node_;
    plain.type = layer.plain_type;
    plain.inputs.clear();
    if (plain.type == "Softmax") {  // whatever its `opset`, which says what the axis means
      plain.attributes.try_emplace("axis", std::int64_t{-1});
    }
    if (!flag("channels_last")) {  // otherwise it stays, and is refused
      plain.attributes.erase("channels_last");
    }
    // Weights may have a scale for each output, and a MatMul's first operand one for each row.
    const std::int64_t weight_axis = plain.type == "Conv" || flag("transB") ? 0 : -1;
    const std::size_t end = layer.operands > 0 ? 3 * layer.operands : node_.inputs.size();
    for (std::size_t first = layer.operands > 0 ? 0 : 2; first < end; first += 3) {
      const std::int64_t axis = first == 0 && plain.type == "MatMul" ? -2 : weight_axis;
      plain.inputs.push_back(add("DequantizeLinear",
                                 {input(first), input(first + 1), input(first + 2)},
                                 {{"axis", axis}}));
    }
    if (layer.bias > 0 && !input(layer.bias).empty()) {
      const std::string scale = add("Mul", {input(1), input(4)});
      plain.inputs.push_back(
          add("DequantizeLinear", {input(layer.bias), scale}, {{"axis", std::int64_t{-1}}}));
      if (const auto alpha = plain.attributes.find("alpha"); alpha != plain.attributes.end()) {
        plain.attributes["beta"] = alpha->second;  // QGemm adds its bias before it scales
      }
    }
    const bool gives_integers = !input(layer.result_scale).empty();
    plain.outputs = {gives_integers ? new_name() : node_.outputs[0]};
    written_.push_back(plain);
    if (gives_integers) {
      written_.push_back(
          {node_.name,
           "QuantizeLinear",
           {plain.outputs[0], input(layer.result_scale), input(layer.result_scale + 1)},
           node_.outputs});
      written_.back().needs_one_scale = true;
    }
  }

 private:
  [[nodiscard]] std::string input(std::size_t index) const {
    return index < node_.inputs.size() ? node_.inputs[index] : "";
  }
  [[nodiscard]] bool flag(const std::string& name) const { return node_.integer_or(name, 0) != 0; }
  [[nodiscard]] std::string new_name() const {
    return node_.outputs[0] + " as real numbers, " + std::to_string(written_.size());
  }
  /// Returns the name of the new node's output.
  std::string add(const char* type, std::vector<std::string> inputs,
                  std::map<std::string, Attribute> attributes = {}) {
    written_.push_back({node_.name, type, std::move(inputs), {new_name()}, std::move(attributes)});
    return written_.back().outputs[0];
  }

  const OnnxNode& node_;
  std::vector<OnnxNode>& written_;
};

}  // namespace

void rewrite_integer_layers(std::vector<OnnxNode>& nodes) {
  std::vector<OnnxNode> written;
  for (OnnxNode& node : nodes) {
    const auto layer = integer_layers().find(node.type);
    if (layer != integer_layers().end() && node.outputs.size() == 1) {
      LayerRewriter(node, written).rewrite(layer->second);
    } else {
      written.push_back(std::move(node));
    }
  }
  nodes = std::move(written);
}

}  // namespace esesim::importer

// Finds the tensors that a graph quantises only to turn them back into real numbers. The hardware
// has number formats of its own, so such a tensor can stay real all the way.
#include <set>
#include <utility>

#include "workload/onnx/model.hpp"

namespace esesim::importer {
namespace {

/// A node's type without the domain in which ONNX Runtime has its own version of it.
std::string_view plain_type(const OnnxNode& node) {
  constexpr std::string_view domain = "com.microsoft.";
  return std::string_view(node.type).substr(node.type.starts_with(domain) ? domain.size() : 0);
}

std::string input_or_none(const OnnxNode& node, std::size_t index) {
  return index < node.inputs.size() ? node.inputs[index] : "";
}

std::pair<std::int64_t, std::int64_t> scale_places(const OnnxNode& node) {
  return {node.integer_or("axis", 1), node.integer_or("block_size", 0)};
}

bool leaves_in_place(const OnnxNode& node) {
  return node.type == "Identity" || node.type == "Cast";
}

class RoundTripFinder {
 public:
  RoundTripFinder(std::vector<OnnxNode>& nodes, const std::vector<std::string>& outputs,
                  std::map<std::string, Value> constants)
      : outputs_(outputs.begin(), outputs.end()), constants_(std::move(constants)) {
    for (OnnxNode& node : nodes) {
      for (std::size_t index = 0; index < node.inputs.size(); ++index) {
        readers_[node.inputs[index]].emplace_back(&node, index);
      }
      if (node.outputs.empty()) {
        continue;
      }
      if (std::optional<Value> value = node.constant()) {
        constants_.emplace(node.outputs[0], std::move(*value));
      } else if (leaves_in_place(node) && is_one_number(input_or_none(node, 0))) {
        numbers_.insert(node.outputs[0]);
      }
    }
  }

  /// A QuantizeLinear must reach only DequantizeLinear nodes with its own scale and zero point. If
  /// it has several scales, they must lie along the same axis, and no element may move on the way.
  void follow_static(OnnxNode& quantiser) {
    static const std::set<std::string> moving = {
        "Reshape", "Transpose", "Flatten", "Identity", "Squeeze", "Unsqueeze",    "Cast",
        "MaxPool", "Slice",     "Split",   "Gather",   "Resize",  "DepthToSpace", "SpaceToDepth"};
    const bool one_scale = is_one_number(input_or_none(quantiser, 1));
    std::vector<OnnxNode*> path = {&quantiser};
    for (std::size_t next = 0; next < path.size(); ++next) {
      const OnnxNode& node = *path[next];
      if (plain_type(node) == "DequantizeLinear" || node.type == "Shape") {
        continue;
      }
      for (const std::string& output : node.outputs) {
        if (outputs_.contains(output)) {
          return;
        }
        for (const auto& [reader, index] : std::exchange(readers_[output], {})) {
          const bool undoes = plain_type(*reader) == "DequantizeLinear" &&
                              same_input(quantiser, *reader, 1) &&
                              same_input(quantiser, *reader, 2) &&
                              (one_scale || scale_places(quantiser) == scale_places(*reader));
          if (index != 0 ||
              !(undoes || reader->type == "Shape" ||
                (keeps_codes(*reader, moving) && (one_scale || leaves_in_place(*reader))))) {
            return;
          }
          path.push_back(reader);
        }
      }
    }
    for (OnnxNode* node : path) {
      node->round_trip = true;
      if (node->type == "Cast") {
        node->type = "Identity";
        node->attributes.clear();
      }
    }
  }

  /// A DynamicQuantizeLinear must feed only integer products, and its scale only multiplications.
  void follow_dynamic(OnnxNode& quantiser) {
    for (std::size_t output = 0; output < quantiser.outputs.size(); ++output) {
      for (const auto& [reader, index] : readers_[quantiser.outputs[output]]) {
        const bool product = reader->type == "MatMulInteger" || reader->type == "ConvInteger";
        const bool fused = plain_type(*reader) == "MatMulIntegerToFloat";
        if (!fused && (output == 1 ? reader->type != "Mul" : !product || index != output)) {
          return;
        }
      }
      if (outputs_.contains(quantiser.outputs[output])) {
        return;
      }
    }
    quantiser.round_trip = true;
  }

 private:
  /// PyTorch casts the codes to the 8-bit type that they have already.
  static bool keeps_codes(const OnnxNode& node, const std::set<std::string>& moving) {
    const std::int64_t type = node.integer_or("to", 2);
    return moving.contains(node.type) && (type == 2 || type == 3);
  }

  [[nodiscard]] bool is_one_number(const std::string& name) const {
    const auto found = constants_.find(name);
    return found != constants_.end() ? found->second.layout.size() == 1 : numbers_.contains(name);
  }

  [[nodiscard]] bool same_input(const OnnxNode& a, const OnnxNode& b, std::size_t index) const {
    const auto first = constants_.find(input_or_none(a, index));
    const auto second = constants_.find(input_or_none(b, index));
    return input_or_none(a, index) == input_or_none(b, index) ||
           (first != constants_.end() && second != constants_.end() &&
            *first->second.elements == *second->second.elements);
  }

  std::set<std::string> outputs_;
  std::map<std::string, Value> constants_;
  std::set<std::string> numbers_;  ///< single constants that came through an Identity or a Cast
  /// For each tensor, the nodes that read it and as which of their inputs.
  std::map<std::string, std::vector<std::pair<OnnxNode*, std::size_t>>> readers_;
};

}  // namespace

void mark_round_trips(std::vector<OnnxNode>& nodes, const std::vector<std::string>& outputs,
                      const std::map<std::string, Value>& constants) {
  RoundTripFinder finder(nodes, outputs, constants);
  for (OnnxNode& node : nodes) {
    if (plain_type(node) == "QuantizeLinear") {
      finder.follow_static(node);
    } else if (node.type == "DynamicQuantizeLinear") {
      finder.follow_dynamic(node);
    }
  }
}

}  // namespace esesim::importer

#include "workload/onnx/model.hpp"

#include <algorithm>
#include <utility>

#include "workload/onnx/operators.hpp"

namespace esesim::importer {
namespace {

/// Drops the nodes, inputs and constants that the outputs and the state do not need.
void keep_needed(Model& model) {
  std::set<std::string> given;
  for (const Declaration& input : model.inputs) {
    given.insert(input.name);
  }
  std::set<std::string> needed;
  for (const Declaration& output : model.outputs) {
    needed.insert(output.name);
  }
  for (const auto& [input, output] : model.state) {
    needed.insert({input, output});
  }
  std::vector<OnnxNode> kept;
  for (auto node = model.nodes.rbegin(); node != model.nodes.rend(); ++node) {
    if (std::ranges::any_of(node->outputs, [&](const std::string& name) {
          return !name.empty() && needed.contains(name) && !given.contains(name) &&
                 !model.constants.contains(name);
        })) {
      needed.insert(node->inputs.begin(), node->inputs.end());
      kept.push_back(std::move(*node));
    }
  }
  std::ranges::reverse(kept);
  model.nodes = std::move(kept);
  std::erase_if(model.inputs,
                [&](const Declaration& input) { return !needed.contains(input.name); });
  std::erase_if(model.constants, [&](const auto& entry) { return !needed.contains(entry.first); });
}

/// Tries readings of the inputs, and keeps the one that repeats the least work.
class ReadingSearch {
 public:
  explicit ReadingSearch(Model& model)
      : model_(model), bytes_(allowed_bytes(model)), work_(bytes_, "the tensors that it makes") {}

  WorkloadBuilder best() {
    fold_constants(model_, new_trace());
    keep_needed(model_);
    try_readings(0);
    if (written_out_steps_ > 0 && model_.state.empty()) {
      try_readings(written_out_steps_);
    }
    if (!best_) {
      refuse("{}", failure_);
    }
    return std::move(*best_);
  }

 private:
  static std::size_t allowed_bytes(const Model& model) {
    std::size_t bytes = 0;
    for (const auto& [name, value] : model.constants) {
      bytes += value.bytes();
    }
    for (const OnnxNode& node : model.nodes) {
      for (const auto& [name, attribute] : node.attributes) {
        const Value* value = std::get_if<Value>(&attribute);
        bytes += value != nullptr ? value->bytes() : 0;
      }
    }
    return (std::size_t{64} << 20U) + 8 * bytes;
  }

  Trace new_trace() {
    return {work_, weights_, {bytes_, "the weights that it repeats"}, model_.opset};
  }

  void try_readings(std::size_t folded_steps) {
    for (const InputAxes& axes : input_readings(model_, folded_steps)) {
      if (best_ && repeats_ == 0) {
        return;
      }
      Trace trace = new_trace();
      try {
        evaluate_model(model_, axes, trace);
        if (!best_ || trace.repeats < repeats_) {
          best_ = std::move(trace.builder);
          repeats_ = trace.repeats;
        }
      } catch (const InputError& error) {
        // The reading that came furthest knows best what is wrong.
        const std::pair progress(trace.nodes_done, trace.suited_nodes);
        if (failure_.empty() || progress > progress_) {
          failure_ = error.what();
          progress_ = progress;
        }
      }
      written_out_steps_ = written_out_steps_ > 0 ? written_out_steps_ : trace.written_out_steps;
    }
  }

  Model& model_;
  std::size_t bytes_;
  Budget work_;
  WeightCache weights_;
  std::optional<WorkloadBuilder> best_;
  std::size_t repeats_ = 0;
  std::size_t written_out_steps_ = 0;
  std::string failure_;
  std::pair<std::size_t, std::size_t> progress_;
};

}  // namespace

Workload trace_graph(Model model) {
  keep_needed(model);
  for (const OnnxNode& node : model.nodes) {
    at_place(node.label(), [&] { operator_of(node); });
  }
  if (model.inputs.size() <= model.state.size()) {
    refuse("no output of the graph depends on an input");
  }
  Workload workload = ReadingSearch(model).best().finish();
  workload.files = model.files;
  return workload;
}

}  // namespace esesim::importer

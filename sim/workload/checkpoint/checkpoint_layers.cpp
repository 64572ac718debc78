#include "workload/checkpoint/checkpoint.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "support/text.hpp"

namespace esesim {
namespace {

/// The tensors whose names differ only after the last dot.
struct SavedModule {
  std::string name;
  std::string type = {};  ///< empty if it is no layer of a list
  std::size_t inputs = 0;
  std::size_t outputs = 0;
  bool lone_matrix = false;  ///< an FC layer without a bias, or an embedding
};

SavedModule guess_module(const Checkpoint& checkpoint, const std::string& name) {
  const std::string prefix = name.empty() ? "" : name + ".";
  const auto matrix = [&](const std::string& tensor) {
    const Shape shape =
        checkpoint.has(prefix + tensor) ? checkpoint.shape(prefix + tensor) : Shape();
    return shape.size() == 2 && shape[0] > 0 && shape[1] > 0 ? shape : Shape();
  };
  const std::string suffix = matrix("weight_ih").empty() ? "_l0" : "";
  const Shape input = matrix("weight_ih" + suffix);
  const Shape recurrent = matrix("weight_hh" + suffix);
  if (!input.empty() && !recurrent.empty()) {
    const std::size_t gates =
        matrix("weight_hr" + suffix).empty() ? recurrent[0] / recurrent[1] : 4;
    const std::map<std::size_t, std::string> types = {{1, "rnn"}, {3, "gru"}, {4, "lstm"}};
    return {name, types.contains(gates) ? types.at(gates) : "", input[1],
            recurrent[1] * (matrix("weight_ih_l0_reverse").empty() ? 1 : 2)};
  }
  if (const Shape weight = matrix("weight"); !weight.empty()) {
    return {name, "fc", weight[1], weight[0], !checkpoint.has(prefix + "bias")};
  }
  return {name};
}

/// In the file's order, unless that is only the alphabet's: then recurrent layers come first, and
/// `fc10` follows `fc9`.
std::vector<SavedModule> saved_modules(const Checkpoint& checkpoint) {
  constexpr std::size_t most_modules = 256;
  std::vector<SavedModule> modules;
  std::set<std::string> seen;
  for (const std::string& tensor : checkpoint.names()) {
    const std::size_t dot = tensor.rfind('.');
    const std::string name = tensor.substr(0, dot == std::string::npos ? 0 : dot);
    if (seen.size() < most_modules && seen.insert(name).second) {
      modules.push_back(guess_module(checkpoint, name));
    }
  }
  if (std::ranges::is_sorted(modules, {}, &SavedModule::name)) {
    std::ranges::sort(modules, {}, [](const SavedModule& module) {
      const std::size_t digits = module.name.find_last_not_of("0123456789") + 1;
      return std::tuple(module.type == "fc", module.name.substr(0, digits), module.name.size(),
                        module.name);
    });
  }
  return modules;
}

/// `first`, and after each layer the earliest that takes its output.
std::vector<SavedModule> chain_from(const SavedModule& first, std::vector<SavedModule> rest) {
  std::vector<SavedModule> chain = {first};
  for (;;) {
    std::erase_if(rest,
                  [&](const SavedModule& module) { return module.name == chain.back().name; });
    const auto next = std::ranges::find(rest, chain.back().outputs, &SavedModule::inputs);
    if (next == rest.end()) {
      return chain;
    }
    chain.push_back(*next);
  }
}

std::vector<SavedModule> longest_chain(const std::vector<SavedModule>& modules) {
  std::vector<SavedModule> named_embeddings;
  std::vector<SavedModule> layers;
  std::vector<SavedModule> other_embeddings;
  for (const SavedModule& module : modules) {
    const bool named =
        module.lone_matrix && lower_case(module.name).find("emb") != std::string::npos;
    if (module.lone_matrix) {
      (named ? named_embeddings : other_embeddings)
          .push_back({module.name, "embedding", 0, module.inputs});
    }
    if (!module.type.empty() && !named) {
      layers.push_back(module);
    }
  }
  std::vector<SavedModule> longest;
  for (const auto* starts : {&named_embeddings, &layers, &other_embeddings}) {
    for (const SavedModule& first : *starts) {
      std::vector<SavedModule> chain = chain_from(first, layers);
      if (chain.size() > longest.size() && chain.back().type != "embedding") {
        longest = std::move(chain);
      }
    }
  }
  return longest;
}

/// Quoted wherever it could be read as more than a name, within braces too.
std::string suggested_scalar(const std::string& text) {
  const bool plain = !text.empty() && lower_case(text) != "null" &&
                     std::ranges::all_of(text, [](unsigned char letter) {
                       return std::isalnum(letter) != 0 || letter == '_' || letter == '.';
                     });
  std::string quoted = "\"";
  for (const char letter : text) {
    quoted.append(letter == '"' || letter == '\\' ? 1 : 0, '\\').push_back(letter);
  }
  return plain ? text : printable(quoted) + "\"";
}

}  // namespace

std::string suggest_workload(const Checkpoint& checkpoint) {
  const std::vector<SavedModule> modules = saved_modules(checkpoint);
  const std::vector<SavedModule> chain = longest_chain(modules);
  if (chain.empty()) {
    return "";
  }
  std::string text =
      fmt::format("weights: {}\nlayers:\n", suggested_scalar(checkpoint.path().filename()));
  const std::map<std::string, std::string> activations = {{"fc", ", activation: none"},
                                                          {"rnn", ", activation: tanh"}};
  for (const SavedModule& layer : chain) {
    text += fmt::format("  - {{type: {}{}{}}}\n", layer.type,
                        layer.name.empty() ? "" : ", name: " + suggested_scalar(layer.name),
                        activations.contains(layer.type) ? activations.at(layer.type) : "");
  }
  for (const SavedModule& module : modules) {
    if (std::ranges::count(chain, module.name, &SavedModule::name) == 0) {
      text += fmt::format(
          "# left out: {}, {}\n", module.name.empty() ? "the top level" : printable(module.name),
          module.type.empty() ? "which is no recurrent, FC or embedding layer"
                              : fmt::format("whose sizes ({}, {} to {}) do not follow on",
                                            module.type, module.inputs, module.outputs));
    }
  }
  return text;
}

}  // namespace esesim

// What `esesim inspect` says of a bare checkpoint: its tensors, and the layers that they suggest.
#include "workload/inspection.hpp"

#include <fmt/ostream.h>

#include <algorithm>
#include <cctype>
#include <iomanip>

#include "support/text.hpp"
#include "workload/checkpoint/checkpoint.hpp"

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
  constexpr std::size_t max_modules = 256;
  std::vector<SavedModule> modules;
  std::set<std::string> seen;
  for (const std::string& tensor : checkpoint.names()) {
    const std::size_t dot = tensor.rfind('.');
    const std::string name = tensor.substr(0, dot == std::string::npos ? 0 : dot);
    if (seen.size() < max_modules && seen.insert(name).second) {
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
  return plain ? text : printable(fmt::to_string(fmt::streamed(std::quoted(text))));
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

Inspection inspect_checkpoint(const Path& path) {
  const Checkpoint checkpoint(path);
  std::size_t width = std::string_view("tensor").size();
  for (const std::string& name : checkpoint.names()) {
    width = std::max(width, printable(name).size());
  }
  const auto line = [&](const std::string& name, const std::string& shape, const std::string& type,
                        const std::string& density) {
    return fmt::format("{:<{}}  {:<16}  {:<8}  {:>7}\n", printable(name), width, shape,
                       printable(type), density);
  };
  Inspection inspection{line("tensor", "shape", "type", "density")};
  Json tensors = Json::array();
  for (const std::string& name : checkpoint.names()) {
    const ArrayHeader header = checkpoint.header(name);
    Json tensor = {{"name", name},
                   {"shape", header.shape},
                   {"type", header.type_name},
                   {"nonzeros", nullptr},
                   {"density", nullptr}};
    std::string shown = "-";
    if (header.type && header.data_bytes() > 0) {
      const std::size_t nonzeros = checkpoint.count_nonzeros(name);
      const double density =
          static_cast<double>(nonzeros) / static_cast<double>(element_count(header.shape));
      tensor["nonzeros"] = nonzeros;
      tensor["density"] = density;
      shown = fmt::format("{:.1f}%", 100 * density);
    }
    inspection.text += line(name, shape_text(header.shape), header.type_name, shown);
    tensors.push_back(std::move(tensor));
  }
  const std::string workload = suggest_workload(checkpoint);
  inspection.json = {{"tensors", std::move(tensors)},
                     {"workload", workload.empty() ? Json() : Json(workload)}};
  inspection.text +=
      workload.empty()
          ? "\nNo tensors have the names of PyTorch's recurrent or FC layers.\n"
          : "\n# A workload to save beside the checkpoint. Check the order and the activations,\n"
            "# which a checkpoint does not record.\n" +
                workload;
  return inspection;
}

}  // namespace esesim

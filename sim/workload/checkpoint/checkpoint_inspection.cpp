#include "workload/inspection.hpp"

#include <fmt/core.h>

#include "support/text.hpp"
#include "workload/checkpoint/checkpoint.hpp"

namespace esesim {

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

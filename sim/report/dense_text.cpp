#include "report/dense_text.hpp"

#include <fmt/core.h>

#include "report/run_report.hpp"
#include "report/table.hpp"
#include "support/json.hpp"

namespace esesim {

std::vector<std::string> dense_design_items(const Json& config) {
  std::string engine = fmt::format("{} x {}", count_text(config["tm"]), count_text(config["tn"]));
  if (config["composition"] == "pipeline") {
    engine = "an engine for each layer";
  } else if (config["engine"] == "convolver") {
    engine += fmt::format(" convolvers of {0} x {0}", count_text(config["convolver"]["kernel"]));
  } else if (const Json& pixels = config["pixels"]; pixels["rows"] != 1 || pixels["columns"] != 1) {
    engine += fmt::format(" array on {} x {} pixels", count_text(pixels["rows"]),
                          count_text(pixels["columns"]));
  } else {
    engine += " array";
  }
  const Json& numbers = config["numbers"];
  std::vector<std::string> items = {
      engine, numbers.value("format", "") == "float32"
                  ? "float32"
                  : fmt::format("{} x {} bits", count_text(numbers["weight_bits"]),
                                count_text(numbers["map_bits"]))};
  if (config["on_chip"]["weights"].get<bool>()) {
    items.emplace_back("weights on chip");
  }
  return items;
}

void add_dense_text(TextLines& lines, const Json& report) {
  std::vector<std::string> shares;
  for (const auto& item : report["time_percent"].items()) {
    if (item.value() != 0 || item.key() == "mac") {
      shares.push_back(fmt::format("{} {:.1f}%", item.key(), item.value().get<double>()));
    }
  }
  lines.add("PE-cycles", shares);
  std::vector<std::string> work = {plural(report["pe_cycles"]["mac"], "multiply-add"),
                                   plural(report["cost"]["multipliers"], "multiplier"),
                                   figure_text(report["images_per_s"]) + " images a second"};
  if (report["config"]["composition"] == "pipeline") {
    work[1] += fmt::format(" ({} for convolutions)",
                           count_text(report["cost"]["convolution_multipliers"]));
  }
  lines.add("Work", work);
}

std::string dense_layer_table(const Json& report) {
  constexpr std::size_t most_shown = 64;
  Table table({{"layer", Align::left},
               {"tile"},
               {"multiply-adds"},
               {"cycles"},
               {"busy"},
               {"ops/byte"},
               {"GOPS"},
               {"roof"},
               {"bound", Align::left}});
  std::size_t shown = 0;
  for (const Json& layer : report["layers"]) {
    if (shown++ == most_shown) {
      table.add(
          {fmt::format("and {} more in the JSON report", report["layers"].size() - most_shown)});
      break;
    }
    const Json& point = layer["roofline"];
    std::vector<std::string> cells = {
        layer["name"],
        fmt::format("{}x{}", layer["tile"]["rows"].dump(), layer["tile"]["columns"].dump()),
        count_text(layer["macs"]), count_text(layer["cycles"])};
    if (layer["macs"] != 0) {
      cells.insert(
          cells.end(),
          {fmt::format("{:.0f}%", percent(layer["busy_cycles"], layer["cycles"])),
           point["ops_per_byte"].is_null() ? "on chip" : figure_text(point["ops_per_byte"]),
           figure_text(point["gops"]), figure_text(point["roof_gops"]), point["bound"]});
    } else {
      cells.insert(cells.end(), {"-", "-", "-", "-", "post unit"});
    }
    table.add(cells);
  }
  return table.text();
}

}  // namespace esesim

#include "report/text_report.hpp"

#include <fmt/core.h>

#include "report/cost_text.hpp"
#include "report/dense_text.hpp"
#include "report/run_report.hpp"
#include "report/sparse_text.hpp"
#include "support/json.hpp"

namespace esesim {
namespace {

bool ran_sparse(const Json& report) { return report["config"]["engine"] == "sparse"; }

bool used_dram(const Json& report) { return report["dram"]["bandwidth_gbs"] > 0; }

void add_setting(TextLines& lines, const Json& report) {
  const Json& config = report["config"];
  std::vector<std::string> design =
      ran_sparse(report) ? sparse_design_items(config) : dense_design_items(config);
  design.front() = report["design"].get<std::string>() + ": " + design.front();
  design.push_back(fmt::format("{:g} MHz", config["clock_mhz"].get<double>()));
  if (config["memory"]["model"] == "ideal") {
    design.emplace_back("ideal memory");
  } else if (used_dram(report)) {
    design.push_back(dram_name(report) + "-" + config["memory"]["grade"].get<std::string>());
  }
  lines.add("Design", design);

  const Json& workload = report["workload"];
  const std::string size = ran_sparse(report) ? plural(workload["streams"], "stream") + " x " +
                                                    plural(config["steps"], "step")
                                              : plural(config["steps"], "image");
  lines.add("Workload",
            {fmt::format("{}: {}", workload["name"].get<std::string>(), size),
             workload["synthetic_weights"].get<bool>() ? "synthetic weights" : "weights from file",
             config["input"].is_null() ? "synthetic input" : "input from file"});
  if (!workload["on_host"].empty()) {
    lines.add("On the host", workload["on_host"].get<std::vector<std::string>>(), "; ");
  }
}

void add_speed(TextLines& lines, const Json& report) {
  const auto time = [&](const char* key) {
    return fmt::format("{} us ({} cycles)", figure_text(report["latency_us"][key]),
                       count_text(report["cycles"][key]));
  };
  std::vector<std::string> latency = {time("total") + " in all"};
  if (report["cycles"]["per_step"] != report["cycles"]["total"]) {
    latency.insert(latency.begin(),
                   time("per_step") + (ran_sparse(report) ? " a step" : " an image"));
  }
  if (ran_sparse(report)) {
    latency.push_back(figure_text(report["rate"]["steps_per_s"]) + " steps a second");
  }
  lines.add("Latency", latency);
  const Json& gops = report["gops"];
  lines.add("GOPS",
            {figure_text(gops["useful"]) + " useful", figure_text(gops["issued"]) + " issued",
             figure_text(gops["dense_equivalent"]) + " dense-equivalent",
             figure_text(gops["peak"]) + " peak"});
}

void add_states(TextLines& lines, const Json& states) {
  constexpr std::size_t most_shown = 18;
  std::vector<std::string> items;
  std::string last_prefix;
  for (const Json& state : states) {
    if (items.size() == most_shown) {
      items.push_back(fmt::format("and {} more in the JSON report", states.size() - most_shown));
      break;
    }
    // A layer's name is given once for a run of its states.
    const std::string name = state["name"];
    const std::string prefix = name.substr(0, name.rfind('.') + 1);
    const bool repeats = std::exchange(last_prefix, prefix) == prefix;
    items.push_back(fmt::format("{} {}", name.substr(repeats ? prefix.size() : 0),
                                count_text(state["cycles"])));
  }
  lines.add("States", items, "; ");
}

void add_memory(TextLines& lines, const Json& report) {
  std::vector<std::string> items;
  for (const Json& memory : report["dram"]["memories"]) {
    items.push_back(fmt::format(
        "{:.2f} of {:.1f} GB/s, {:.1f}% row hits", memory["bandwidth_gbs"].get<double>(),
        memory["peak_gbs"].get<double>(), memory["row_hit_percent"].get<double>()));
  }
  if (used_dram(report)) {
    lines.add(dram_name(report), items, "; ");
  }
  const Json& link = report["link"];
  lines.add("PCIe",
            {fmt::format("apart from the latency: model {} us", figure_text(link["model_us"])),
             fmt::format("input {} us", figure_text(link["input_us"])),
             fmt::format("output {} us", figure_text(link["output_us"]))});
}

void add_check(TextLines& lines, const Json& check) {
  if (check["bit_exact"].is_null()) {
    lines.add("Check", {"none: no values were computed"});
    return;
  }
  lines.add("Check", {check["bit_exact"].get<bool>() ? "bit-exact with the reference"
                                                     : "NOT bit-exact with the reference",
                      fmt::format("error against float {}%", figure_text(check["error_percent"])),
                      plural(check["saturations"], "saturation")});
}

}  // namespace

std::string text_report(const Json& report) {
  TextLines lines;
  if (const Json& warning = report["check"]["warning"]; !warning.is_null()) {
    lines.add_sentence("Warning", warning);
    lines.add_blank();
  }
  add_setting(lines, report);
  lines.add_blank();
  add_speed(lines, report);
  if (ran_sparse(report)) {
    add_sparse_text(lines, report);
    add_states(lines, report["states"]);
  } else {
    add_dense_text(lines, report);
  }
  add_memory(lines, report);
  add_cost_text(lines, report);
  lines.add_sentence("Bottleneck", report["bottleneck"]);
  const std::string layers = ran_sparse(report) ? "" : "\n" + dense_layer_table(report);
  TextLines ending;
  ending.add_blank();
  add_check(ending, report["check"]);
  ending.add("Host",
             {fmt::format("{:.3f} s simulating", report["host"]["simulate_s"].get<double>()),
              fmt::format("{:.3f} s in all", report["host"]["total_s"].get<double>())});
  return lines.text() + layers + ending.text();
}

}  // namespace esesim

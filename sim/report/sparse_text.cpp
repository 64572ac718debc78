#include "report/sparse_text.hpp"

#include <fmt/core.h>

#include "report/run_report.hpp"
#include "support/json.hpp"

namespace esesim {

std::vector<std::string> sparse_design_items(const Json& config) {
  std::vector<std::string> items = {
      fmt::format("{} x {}", plural(config["channels"], "channel"), plural(config["pes"], "PE")),
      "FIFO depth " + count_text(config["fifo_depth"])};
  if (config["skip_zeros"].get<bool>()) {
    items.emplace_back("zeros skipped");
  }
  if (config["buffers"]["weights"] == "on_chip") {
    items.emplace_back("weights on chip");
  }
  return items;
}

void add_sparse_text(TextLines& lines, const Json& report) {
  const Json& config = report["config"];
  const double channel_cycles =
      config["channels"].get<double>() * report["cycles"]["total"].get<double>();
  std::vector<std::string> shares;
  for (const auto& item : report["pe_cycles"].items()) {
    shares.push_back(
        fmt::format("{} {:.1f}%", item.key(),
                    percent(item.value(), channel_cycles * config["pes"].get<double>())));
  }
  lines.add("PE-cycles", shares);

  const Json& stalls = report["stalls"]["fifo_full"];
  lines.add("FIFOs", {fmt::format("{} ({:.1f}% of channel-cycles)", plural(stalls, "full stall"),
                                  percent(stalls, channel_cycles)),
                      fmt::format("mean level {:.1f}", report["fifo"]["mean_level"].get<double>()),
                      fmt::format("peak {} of {}", count_text(report["fifo"]["peak_level"]),
                                  count_text(config["fifo_depth"]))});

  const Json& storage = report["storage"];
  const double entries = storage["entries"];
  lines.add("Weights",
            {plural(storage["nonzeros"], "non-zero"),
             fmt::format("{:.1f}% of entries are fillers",
                         percent(entries - storage["nonzeros"].get<double>(), entries)),
             figure_text(storage["entry_bytes"].get<double>() / 1024) + " KiB of entries",
             figure_text(storage["pointer_bytes"].get<double>() / 1024) + " KiB of pointers"});
  if (!storage["warning"].is_null()) {
    lines.add_sentence("Warning", storage["warning"]);
  }
}

}  // namespace esesim

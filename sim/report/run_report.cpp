#include "report/run_report.hpp"

#include <algorithm>

#include "support/json.hpp"

namespace esesim {

void add_latency(Json& report, const Design& design, Cycle total, const SteadyState& steady) {
  const double per_step = steady.cycles;
  report["cycles"] = {{"total", total}, {"per_step", per_step}};
  report["latency_us"] = {{"total", static_cast<double>(total) / design.clock_mhz},
                          {"per_step", per_step / design.clock_mhz}};
  const Json& workload = report.at("workload");
  const double side_by_side =
      workload.at("streams").get<double>() / workload.at("rounds").get<double>();
  report["rate"] = {{"steps_per_s", side_by_side * design.clock_mhz * 1e6 / per_step},
                    {"timed_steps", steady.steps}};
}

double gops(const Design& design, double macs, double cycles) {
  return 2 * macs * design.clock_mhz / cycles / 1e3;
}

void add_board(Json& report, const Design& design, const BoardResult& board) {
  const Ddr3Timing timing(design.ddr3);
  double total_ns = 1e3 * static_cast<double>(board.cycles) / design.clock_mhz;
  for (const Ddr3Counters& counts : board.memories) {
    // Weights that no activation needed can still be on their way when the run ends.
    const auto clocks = static_cast<double>(counts.open_clocks + counts.closed_clocks);
    total_ns = std::max(total_ns, clocks * timing.tck_ps / 1e3);
  }
  const auto summary = [&](std::uint64_t bursts, std::uint64_t hits, std::size_t memories) {
    return Json{
        {"bandwidth_gbs", static_cast<double>(bursts * timing.burst_bytes) / total_ns},
        {"peak_gbs", timing.peak_gbs() * static_cast<double>(memories)},
        {"row_hit_percent", percent(static_cast<double>(hits), static_cast<double>(bursts))}};
  };
  Json memories = Json::array();
  std::uint64_t bursts = 0;
  std::uint64_t hits = 0;
  for (const Ddr3Counters& counts : board.memories) {
    bursts += counts.read_bursts + counts.write_bursts;
    hits += counts.row_hits;
    memories.push_back(summary(counts.read_bursts + counts.write_bursts, counts.row_hits, 1));
    memories.back().update({{"read_bursts", counts.read_bursts},
                            {"write_bursts", counts.write_bursts},
                            {"row_hits", counts.row_hits},
                            {"row_misses", counts.row_misses},
                            {"activates", counts.activates},
                            {"refreshes", counts.refreshes}});
  }
  report["dram"] = summary(bursts, hits, board.memories.size());
  report["dram"]["memories"] = memories;
  report["link"] = {{"model_us", board.link.model_us},
                    {"input_us", board.link.input_us},
                    {"output_us", board.link.output_us}};
}

void make_paths_relative(Json& report, const Path& folder) {
  const Path base = absolute_path(folder / "report").parent_path();
  const auto rebase = [&](Json& value) {
    if (value.is_string() && Path(value.get<std::string>()).is_absolute()) {
      const Path relative = Path(value.get<std::string>()).lexically_relative(base);
      value = (relative.has_parent_path() ? relative : "." / relative)
                  .string();  // never a preset's name
      report["host"]["folder"] = base.string();
    }
  };
  Json& config = report["config"];
  for (const char* key : {"workload", "input", "calibration"}) {
    rebase(config[key]);
  }
  if (config.contains("design_file")) {
    rebase(config["design_file"]);
  }
  for (Json& file : config["files"]) {
    rebase(file["path"]);
  }
}

}  // namespace esesim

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
  double total_ns = 1e3 * static_cast<double>(board.cycles) / design.clock_mhz;
  for (const MemoryStats& memory : board.memories) {
    // Weights that no activation needed can still be on their way when the run ends.
    total_ns = std::max(total_ns, memory.elapsed_ns);
  }
  const auto summary = [&](const MemoryStats& memory) {
    return Json{{"bandwidth_gbs", static_cast<double>(memory.bytes) / total_ns},
                {"peak_gbs", memory.peak_gbs},
                {"row_hit_percent", memory.counts.row_hit_percent()}};
  };
  Json memories = Json::array();
  MemoryStats all;
  for (const MemoryStats& memory : board.memories) {
    const DramCounters& counts = memory.counts;
    all.bytes += memory.bytes;
    all.peak_gbs += memory.peak_gbs;
    all.counts.row_hits += counts.row_hits;
    all.counts.row_misses += counts.row_misses;
    memories.push_back(summary(memory));
    memories.back().update({{"read_bursts", counts.read_bursts},
                            {"write_bursts", counts.write_bursts},
                            {"row_hits", counts.row_hits},
                            {"row_misses", counts.row_misses},
                            {"activates", counts.activates},
                            {"refreshes", counts.refreshes}});
  }
  report["dram"] = summary(all);
  report["dram"]["memories"] = memories;
  report["link"] = {{"model_us", board.link.model_us},
                    {"input_us", board.link.input_us},
                    {"output_us", board.link.output_us}};
}

std::string dram_name(const Json& report) {
  const std::string model = report.at("config").at("memory").at("model");
  return model == "ideal" ? "DRAM" : dram_standard(model).name;
}

}  // namespace esesim

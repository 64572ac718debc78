#include "study/dram/dram_replay.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "config/design_file.hpp"
#include "graph/random.hpp"
#include "memory/dram_memory.hpp"
#include "netlist/kernel.hpp"
#include "report/run_report.hpp"
#include "report/text_lines.hpp"
#include "support/embedded.hpp"
#include "support/json.hpp"
#include "support/process_pool.hpp"
#include "support/text.hpp"

namespace esesim {

RequestSource synthetic_trace(SyntheticTrace kind, std::uint64_t count, const DramParams& memory,
                              std::uint64_t seed) {
  const std::uint64_t lines = memory.capacity_bytes() / TraceRequest::bytes;  // a power of two
  return [=, random = Random(seed, "memory trace"),
          index = std::uint64_t{0}](std::span<TraceRequest> batch) mutable {
    batch = batch.first(std::min<std::uint64_t>(batch.size(), count - index));
    for (TraceRequest& request : batch) {
      const std::uint64_t line =
          kind == SyntheticTrace::sequential ? index & (lines - 1) : random.below(lines);
      request = {line * TraceRequest::bytes, kind == SyntheticTrace::mixed && index % 3 == 2};
      ++index;
    }
    return batch.size();
  };
}

DramReplay replay_dram(const DramParams& memory, RequestSource source, std::size_t outstanding) {
  DramMemory target("dram", memory);
  TracePlayer player("player", std::move(source),
                     sc_core::sc_time(target.spec().tck_ps, sc_core::SC_PS), outstanding);
  player.port.socket.bind(target.socket);

  DramReplay result;
  result.simulate_s = run_kernel();
  require(player.finished(), "the DRAM model left requests of the trace unanswered");

  const TracePlayer::Totals& totals = player.totals();
  const auto ticks_per_ns = static_cast<double>(sc_core::sc_time(1, sc_core::SC_NS).value());
  result.reads = totals.reads;
  result.writes = totals.writes;
  result.timed = totals.timed;
  result.elapsed_ns =
      static_cast<double>(totals.last_response - totals.first_request) / ticks_per_ns;
  if (const std::uint64_t requests = totals.reads + totals.writes; requests > 0) {
    result.bandwidth_gbs = static_cast<double>(requests * TraceRequest::bytes) / result.elapsed_ns;
  }
  if (totals.reads > 0) {
    result.read_latency_ns =
        static_cast<double>(totals.read_latency) / ticks_per_ns / static_cast<double>(totals.reads);
  }
  result.memory = target.stats();
  return result;
}

bool shapes_replay(std::string_view key) {
  constexpr std::array<std::string_view, 8> keys = {"seed",
                                                    "memory.model",
                                                    "memory.grade",
                                                    "memory.bus_bits",
                                                    "memory.chip_gbit",
                                                    "memory.chip_bits",
                                                    "memory.queue_depth",
                                                    "memory.jitter_ns"};
  return std::ranges::find(keys, key) != keys.end();
}

Json dram_report(const Design& design, const std::string& trace, const TraceOptions& options,
                 std::size_t outstanding, const DramReplay& replay) {
  Json config = {{"trace", trace},
                 {"trace_clock_mhz", or_null(options.clock_mhz)},
                 {"wrap", options.wrap},
                 {"outstanding", outstanding == saturated ? Json() : Json(outstanding)},
                 {"seed", design.seed}};
  const Json memory = design_json(design).at("memory");
  for (const auto& [key, value] : memory.items()) {
    if (shapes_replay("memory." + key)) {
      config["memory"][key] = value;
    }
  }
  const DramCounters& counts = replay.memory.counts;
  const std::uint64_t requests = replay.reads + replay.writes;
  return {{"schema_version", report_schema_version},
          {"config", config},
          {"requests", requests},
          {"reads", replay.reads},
          {"writes", replay.writes},
          {"timed", replay.timed},
          {"elapsed_ns", replay.elapsed_ns},
          {"bandwidth_gbs", replay.bandwidth_gbs},
          {"peak_gbs", replay.memory.peak_gbs},
          {"read_latency_ns", or_null(replay.read_latency_ns)},
          {"row_hits", counts.row_hits},
          {"row_misses", counts.row_misses},
          {"row_hit_percent", counts.row_hit_percent()},
          {"activates", counts.activates},
          {"refreshes", counts.refreshes},
          {"host",
           {{"version", version()},
            {"simulate_s", replay.simulate_s},
            {"total_s", process_seconds()}}}};
}

std::string dram_text(const Design& design, const std::string& trace, std::size_t outstanding,
                      const DramReplay& replay) {
  const DramParams& dram = design.dram;
  const MemoryStats& memory = replay.memory;
  const std::string unlimited = replay.timed ? "at its own times" : "saturated";
  TextLines lines;
  lines.add("Memory", {memory.standard + "-" + memory.grade, fmt::format("{} bits", dram.bus_bits),
                       fmt::format("{} Gb x{} chips", dram.chip_gbit, dram.chip_bits),
                       "queues of " + with_commas(dram.queue_depth)});
  lines.add("Trace",
            {trace, plural(replay.reads, "read"), plural(replay.writes, "write"),
             outstanding == saturated ? unlimited : with_commas(outstanding) + " outstanding"});
  const double share = percent(replay.bandwidth_gbs, memory.peak_gbs);
  lines.add("Bandwidth", {fmt::format("{:.2f} GB/s", replay.bandwidth_gbs),
                          fmt::format("{:.1f}% of the peak {:.1f}", share, memory.peak_gbs),
                          fmt::format("over {} us", figure_text(replay.elapsed_ns / 1e3))});
  const std::optional<double> latency = replay.read_latency_ns;
  lines.add("Latency", {latency ? fmt::format("{:.1f} ns a read, from acceptance to data", *latency)
                                : "no reads"});
  lines.add("Rows", {fmt::format("{:.1f}% hits", memory.counts.row_hit_percent()),
                     plural(memory.counts.activates, "activate"),
                     plural(memory.counts.refreshes, "refresh command")});
  return lines.text();
}

}  // namespace esesim

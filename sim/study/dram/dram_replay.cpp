#include "study/dram/dram_replay.hpp"

#include "graph/random.hpp"
#include "memory/dram_memory.hpp"
#include "netlist/kernel.hpp"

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

}  // namespace esesim

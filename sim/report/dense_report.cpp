#include "report/dense_report.hpp"

#include <algorithm>
#include <cmath>

#include "dense/steps.hpp"
#include "engines/dense/compile/plan.hpp"
#include "report/dense_bottleneck.hpp"
#include "report/run_report.hpp"
#include "report/statistics_report.hpp"
#include "support/json.hpp"

namespace esesim {
namespace {

double as_real(std::uint64_t count) { return static_cast<double>(count); }

/// What the ports, the DMA's word and DRAM let through, for a layer's mix of reads and writes.
double roof_gbs(const Design& design, const dense::Setup& setup, const PassCounts& counts) {
  const double word = design.port.word_bytes();
  const double cycles =
      std::max(as_real(counts.read_bytes) / std::min(word, setup.read_bytes_per_cycle()),
               as_real(counts.written_bytes) / std::min(word, setup.write_bytes_per_cycle()));
  const double ports =
      as_real(counts.read_bytes + counts.written_bytes) / cycles * design.clock_mhz / 1e3;
  return std::min(ports, dram_spec(design.dram).peak_gbs());
}

/// The cycles in which the ports and DRAM can move a layer's bytes, at best.
double transfer_cycles(const Design& design, const dense::Setup& setup, const PassCounts& counts) {
  const double bytes = as_real(counts.read_bytes + counts.written_bytes);
  return bytes == 0 || setup.ideal_memory
             ? 0
             : bytes / roof_gbs(design, setup, counts) * design.clock_mhz / 1e3;
}

/// What a roofline shows of a layer, or of a whole network.
struct RooflineWork {
  double macs = 0;
  double bytes = 0;
  double cycles = 0;
  double transfer_cycles = 0;  ///< the fewest in which the bytes can move; 0 with ideal memory
  double multipliers = 0;
};

Json roofline_json(const Design& design, const RooflineWork& work) {
  const double peak = gops(design, work.multipliers, 1);
  Json point = {{"gops", gops(design, work.macs, work.cycles)},
                {"peak_gops", peak},
                {"ops_per_byte", nullptr},
                {"bandwidth_gbs", nullptr},
                {"roof_gops", peak},
                {"bound", "compute"}};
  if (work.bytes > 0) {
    point["ops_per_byte"] = 2 * work.macs / work.bytes;
  }
  if (work.transfer_cycles > 0) {
    const double slope = gops(design, work.macs, work.transfer_cycles);
    point.update({{"bandwidth_gbs", work.bytes / work.transfer_cycles * design.clock_mhz / 1e3},
                  {"roof_gops", std::min(peak, slope)},
                  {"bound", slope < peak ? "memory" : "compute"}});
  }
  return point;
}

Json pass_json(const Design& design, const Graph& cnn, const dense::Plan& plan, std::size_t index,
               const DenseResult& result) {
  const PassCounts& counts = result.passes[index];
  const dense::Pass& pass = plan.passes[index];
  const dense::PassLayers& fused = plan.layers[index];
  const dense::EngineShape& engine = plan.engine_of(index);
  const double transfer = transfer_cycles(design, plan.setup, counts);
  // A stage of a pipeline also waits for its neighbours, and that time is not its own.
  const Cycle cycles = design.dense.pipelined()
                           ? std::max(counts.own_cycles(), static_cast<Cycle>(std::ceil(transfer)))
                           : result.statistics.at("pass_cycles", index);
  const RooflineWork work{as_real(counts.macs), as_real(counts.read_bytes + counts.written_bytes),
                          as_real(cycles), transfer, as_real(engine.multipliers())};
  Json with = Json::array();
  for (const auto& layer : {fused.add, fused.pool}) {
    if (layer && *layer != fused.first) {
      with.push_back(cnn.tensors[*layer].name);
    }
  }
  const char* unit = engine.convolver() ? "convolver" : "array";
  return {{"name", cnn.tensors[fused.first].name},
          {"macs", counts.macs},
          {"cycles", cycles},
          {"fused", with},
          {"unit", pass.kind == dense::Pass::Kind::bypass ? "post" : unit},
          {"multipliers", engine.multipliers()},
          {"busy_cycles", counts.busy},
          {"start_cycles", counts.start},
          {"wait_input_cycles", counts.wait_input},
          {"wait_output_cycles", counts.wait_output},
          {"load_cycles", counts.load_cycles},
          {"post_cycles", counts.post_cycles},
          {"back_pressure_cycles", result.statistics.at("stalls.fifo_full", index)},
          {"tile",
           {{"maps", pass.block_maps},
            {"inputs", pass.block_inputs},
            {"rows", pass.rows.tile},
            {"columns", pass.columns.tile}}},
          {"sweeps", counts.sweeps},
          {"read_bytes", counts.read_bytes},
          {"written_bytes", counts.written_bytes},
          {"output_on_chip", pass.output.on_chip},
          {"roofline", roofline_json(design, work)}};
}

void add_multiplier_shares(Json& report, const dense::Plan& plan, const DenseResult& result) {
  std::uint64_t multipliers = 0;
  for (const dense::StageShape& stage : plan.setup.stages) {
    multipliers += stage.engine.multipliers();
  }
  const Json counted = report["pe_cycles"];
  for (const auto& item : counted.items()) {
    report["time_percent"][item.key()] =
        percent(item.value(), as_real(multipliers * result.board.cycles));
  }
  const double used = report["time_percent"]["mac"];
  report["utilisation"] = {{"percent", used}};
}

void add_dense_rates(Json& report, const Design& design, const Graph& cnn, const dense::Plan& plan,
                     const DenseResult& result, const SteadyState& steady) {
  add_latency(report, design, result.board.cycles, steady);
  const double images = as_real(result.images());
  const ImageTraffic traffic = steady_traffic(design, plan, result);
  RooflineWork whole{
      .bytes = traffic.bytes, .cycles = steady.cycles, .transfer_cycles = traffic.least_cycles};
  double declared = 0;
  for (std::size_t index = 0; index < plan.passes.size(); ++index) {
    whole.macs += as_real(result.passes[index].macs) / images;
    declared += as_real(cnn.nodes[plan.layers[index].first].multiply_adds());
  }
  for (const dense::StageShape& stage : plan.setup.stages) {
    whole.multipliers += as_real(stage.engine.multipliers());
  }
  const Json roofline = roofline_json(design, whole);
  report["gops"] = {{"useful", roofline["gops"]},
                    {"issued", roofline["gops"]},
                    {"dense_equivalent", gops(design, declared, steady.cycles)},
                    {"peak", roofline["peak_gops"]}};
  report["images_per_s"] = report["rate"]["steps_per_s"].get<double>();
  report["roofline"] = roofline;
}

}  // namespace

ImageTraffic steady_traffic(const Design& design, const dense::Plan& plan,
                            const DenseResult& result) {
  const bool pipelined = design.dense.pipelined();
  const unsigned each = design.dense.weight_bytes();
  ImageTraffic run;
  for (std::size_t index = 0; index < plan.passes.size(); ++index) {
    PassCounts counts = result.passes[index];
    // A stage whose weights are one block reads them for the first image only.
    const std::uint64_t weights = dense::packed_bytes(plan.passes[index], each);
    if (pipelined && !design.dense.weights_on_chip &&
        dense::Steps(plan.passes[index], each).step().weight_bytes(each) == weights) {
      counts.read_bytes -= weights;
    }
    const double own = transfer_cycles(design, plan.setup, counts);
    run.least_cycles = pipelined ? std::max(run.least_cycles, own) : run.least_cycles + own;
    run.bytes += as_real(counts.read_bytes + counts.written_bytes);
  }
  if (!plan.setup.ideal_memory) {
    const double bus_cycles =
        run.bytes / dram_spec(design.dram).peak_gbs() * design.clock_mhz / 1e3;
    run.least_cycles = std::max(run.least_cycles, bus_cycles);
  }
  const double images = as_real(result.images());
  return {run.bytes / images, run.least_cycles / images};
}

void add_dense_report(Json& report, const Design& design, const Graph& cnn, const dense::Plan& plan,
                      const DenseResult& result, const SteadyState& steady) {
  add_dense_rates(report, design, cnn, plan, result, steady);
  report["stalls"]["fifo_full"] = 0;  // so that it comes first, as in every engine's report
  add_statistics(report, result.statistics);
  add_multiplier_shares(report, plan, result);
  report["ops"] = Json::array();
  const Cycle initial = result.statistics["initial_cycles"];
  Json states = Json::array({{{"name", "INITIAL"}, {"cycles", initial}}});
  for (std::size_t index = 0; index < plan.passes.size(); ++index) {
    const Json layer = pass_json(design, cnn, plan, index, result);
    report["layers"].push_back(layer);
    if (!design.dense.pipelined()) {
      states.push_back({{"name", layer["name"]}, {"cycles", layer["cycles"]}});
    }
  }
  if (design.dense.pipelined()) {
    states.push_back({{"name", "PIPELINE"}, {"cycles", result.board.cycles - initial}});
  }
  report["states"] = states;
  add_board(report, design, result.board);
  add_dense_bottleneck(report, design, cnn, plan, result);
}

}  // namespace esesim

#include "report/dense_report.hpp"

#include "report/dense_bottleneck.hpp"
#include "report/run_report.hpp"
#include "support/json.hpp"

namespace esesim {
namespace {

using dense::PassCounters;

double as_real(std::uint64_t count) { return static_cast<double>(count); }

/// What the ports, the DMA's word and DDR3 let through, for a layer's mix of reads and writes.
double roof_gbs(const Design& design, const dense::Setup& setup, const PassCounters& counts) {
  const double word = design.port.word_bytes();
  const double cycles =
      std::max(as_real(counts.read_bytes) / std::min(word, setup.read_bytes_per_cycle()),
               as_real(counts.written_bytes) / std::min(word, setup.write_bytes_per_cycle()));
  const double ports =
      as_real(counts.read_bytes + counts.written_bytes) / cycles * design.clock_mhz / 1e3;
  return std::min(ports, Ddr3Timing(design.ddr3).peak_gbs());
}

Json roofline_json(const Design& design, const dense::Plan& plan, std::size_t index,
                   const PassCounters& counts, Cycle cycles) {
  const double peak = gops(design, as_real(plan.engine_of(index).multipliers()), 1);
  const double bytes = as_real(counts.read_bytes + counts.written_bytes);
  Json point = {{"gops", gops(design, as_real(counts.macs), as_real(cycles))},
                {"peak_gops", peak},
                {"ops_per_byte", nullptr},
                {"bandwidth_gbs", nullptr},
                {"roof_gops", peak},
                {"bound", "compute"}};
  if (bytes > 0) {
    point["ops_per_byte"] = 2 * as_real(counts.macs) / bytes;
  }
  if (bytes > 0 && !plan.setup.ideal_memory) {
    const double bandwidth = roof_gbs(design, plan.setup, counts);
    const double slope = 2 * as_real(counts.macs) / bytes * bandwidth;
    point.update({{"bandwidth_gbs", bandwidth},
                  {"roof_gops", std::min(peak, slope)},
                  {"bound", slope < peak ? "memory" : "compute"}});
  }
  return point;
}

Json pass_json(const Design& design, const Cnn& cnn, const dense::Plan& plan, std::size_t index,
               const PassCounters& counts) {
  const dense::Pass& pass = plan.passes[index];
  const dense::PassLayers& fused = plan.layers[index];
  const dense::EngineShape& engine = plan.engine_of(index);
  const Cycle cycles = design.dense.pipelined() ? slowest_unit(counts).cycles : counts.cycles;
  Json with = Json::array();
  for (const auto& layer : {fused.add, fused.pool}) {
    if (layer && *layer != fused.first) {
      with.push_back(cnn.layers[*layer].name);
    }
  }
  const char* unit = engine.convolver() ? "convolver" : "array";
  return {{"name", cnn.layers[fused.first].name},
          {"macs", counts.macs},
          {"cycles", cycles},
          {"fused", with},
          {"unit", pass.kind == dense::Pass::Kind::bypass ? "post" : unit},
          {"multipliers", engine.multipliers()},
          {"busy_cycles", counts.engine[dense::busy]},
          {"start_cycles", counts.engine[dense::start]},
          {"wait_input_cycles", counts.engine[dense::wait_input]},
          {"wait_output_cycles", counts.engine[dense::wait_output]},
          {"load_cycles", counts.load_cycles},
          {"post_cycles", counts.post_cycles},
          {"back_pressure_cycles", counts.back_pressure},
          {"tile",
           {{"maps", pass.block_maps},
            {"inputs", pass.block_inputs},
            {"rows", pass.rows.tile},
            {"columns", pass.columns.tile}}},
          {"sweeps", counts.sweeps},
          {"read_bytes", counts.read_bytes},
          {"written_bytes", counts.written_bytes},
          {"output_on_chip", pass.output.on_chip},
          {"roofline", roofline_json(design, plan, index, counts, cycles)}};
}

void add_multiplier_cycles(Json& report, const dense::Plan& plan, const DenseResult& result) {
  Json& cycles = report["pe_cycles"];
  Json& stalls = report["stalls"];
  const auto add = [](Json& total, std::uint64_t count) {
    total = count + (total.is_null() ? 0 : total.get<std::uint64_t>());
  };
  for (std::size_t index = 0; index < plan.passes.size(); ++index) {
    const PassCounters& counts = result.counters.passes[index];
    add(cycles["mac"], counts.macs);
    add(cycles["unused"], counts.unused);
    add(cycles["line_fill"], counts.line_fill);
    for (const dense::EngineState state : {dense::start, dense::wait_input, dense::wait_output}) {
      add(cycles[std::string(dense::engine_state_names.at(state))],
          counts.engine.at(state) * plan.engine_of(index).multipliers());
    }
    add(stalls["fifo_full"], counts.back_pressure);
    add(stalls["wait_input"], counts.engine[dense::wait_input]);
    add(stalls["wait_output"], counts.engine[dense::wait_output]);
  }
  std::uint64_t multipliers = 0;
  for (std::size_t stage = 0; stage < plan.setup.stages.size(); ++stage) {
    const std::uint64_t own = plan.setup.stages[stage].engine.multipliers();
    add(cycles["idle"], result.counters.idle[stage] * own);
    multipliers += own;
  }
  const Json counted = cycles;
  for (const auto& item : counted.items()) {
    report["time_percent"][item.key()] =
        percent(item.value(), as_real(multipliers * result.board.cycles));
  }
  const double used = report["time_percent"]["mac"];
  report["utilisation"] = {{"percent", used}};
}

void add_dense_rates(Json& report, const Design& design, const Cnn& cnn, const dense::Plan& plan,
                     const DenseResult& result) {
  const std::vector<Cycle>& ends = result.counters.image_ends;
  const double per_image = ends.size() > 1
                               ? as_real(ends.back() - ends.front()) / as_real(ends.size() - 1)
                               : as_real(result.board.cycles);
  add_latency(report, design, result.board.cycles, per_image);
  double executed = 0;
  double declared = 0;
  double multipliers = 0;
  // A late first image shortens the intervals after it, but no pipeline keeps up more than its
  // slowest engine does.
  const double images = as_real(ends.size());
  double sustained = per_image * images;
  for (std::size_t index = 0; index < plan.passes.size(); ++index) {
    const PassCounters& counts = result.counters.passes[index];
    sustained =
        std::max(sustained, as_real(counts.engine[dense::busy] + counts.engine[dense::start]));
    executed += as_real(counts.macs);
    declared += images * as_real(cnn.multiply_adds(cnn.layers[plan.layers[index].first]));
  }
  for (const dense::StageShape& stage : plan.setup.stages) {
    multipliers += as_real(stage.engine.multipliers());
  }
  report["gops"] = {{"useful", gops(design, executed / sustained, 1)},
                    {"issued", gops(design, executed / sustained, 1)},
                    {"dense_equivalent", gops(design, declared / sustained, 1)},
                    {"peak", gops(design, multipliers, 1)}};
  report["images_per_s"] = design.clock_mhz * 1e6 * images / sustained;
}

}  // namespace

void add_dense_report(Json& report, const Design& design, const Cnn& cnn, const dense::Plan& plan,
                      const DenseResult& result) {
  add_dense_rates(report, design, cnn, plan, result);
  report["stalls"] = Json::object();
  report["pe_cycles"] = Json::object();
  report["time_percent"] = Json::object();
  add_multiplier_cycles(report, plan, result);
  report["ops"] = Json::array();
  const Cycle initial = result.counters.initial;
  Json states = Json::array({{{"name", "INITIAL"}, {"cycles", initial}}});
  for (std::size_t index = 0; index < plan.passes.size(); ++index) {
    const Json layer = pass_json(design, cnn, plan, index, result.counters.passes[index]);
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
  report["bottleneck"] = design.dense.pipelined() ? pipeline_bottleneck(report, result.counters)
                                                  : engine_bottleneck(design, report);
}

}  // namespace esesim

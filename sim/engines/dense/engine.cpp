#include "dense/dense_accelerator.hpp"
#include "engines/dense/dense_engine.hpp"
#include "graph/passes.hpp"
#include "netlist/board.hpp"
#include "run/data_flows.hpp"
#include "support/transformed.hpp"

namespace esesim::dense {
namespace {

/// The engines take a graph of maps, one image after another.
SyntheticSize adapt_workload(const Design& design, Workload& workload) {
  if (!workload.network.of_maps) {
    workload.network = as_maps(workload.network);
  }
  workload.interface = std::make_shared<Interface>(workload.interface->for_images(step_role));
  return {.steps = design.params<Params>().images};
}

StageRules rules_for_stages(const Design& design) {
  const auto& params = design.params<Params>();
  return {Abilities::maps, step_role, 1, params.images, !params.pipelined(), params.map_bytes()};
}

CompiledCnn compile_job(const Job& job) {
  return compile_dense(job.workload.network, job.stimulus, job.request.design,
                       job.compile_options());
}

std::vector<Capacity> capacities_of(const Plan& plan) {
  return transformed(plan.capacities, [](const CapacityUse& use) {
    return Capacity{use.key, std::ranges::max(use.sizes), use.fixed,
                    use.sizes.size() > 1 ? use.sizes : std::vector<std::uint64_t>(),
                    use.key == "capacity.on_chip_weights"};
  });
}

std::vector<Capacity> capacities_of_job(const Job& job) {
  return capacities_of(compile_job(job).plan);
}

PrecisionKeys precision_keys() { return {"numbers.weight_bits", "numbers.map_bits", "post.table"}; }

ValueCoding value_coding(const CompiledCnn& compiled) {
  return {1,
          [&compiled](std::size_t sequence, const std::vector<float>& values,
                      std::size_t /*streams*/) { return compiled.input_bytes(sequence, values); },
          [&compiled](const std::vector<std::uint8_t>& bytes, std::size_t /*streams*/) {
            return compiled.output_numbers(bytes);
          }};
}

void add_check(Result& result, Check check) {
  // The hardware leaves out rows that no later layer reads, and so may saturate less often.
  check.saturations = result.board.statistics["saturations"] + check.input_saturations;
  result.check = std::move(check);
}

Check compute_job(const Job& job, Arrays* outputs) {
  CompiledCnn compiled = compile_job(job);
  return OutputCheck(compiled, job, outputs).finish(precision_keys());
}

void simulate_job(const Job& job, Result& result, Arrays* outputs) {
  const Graph& cnn = job.workload.network;
  check_data_fit(job, result.design.params<Params>().map_bytes());
  CompiledCnn compiled = compile_dense(cnn, job.stimulus, result.design, job.compile_options());
  const Plan& plan = compiled.plan;
  const auto names = transformed(
      plan.layers, [&](const PassLayers& fused) { return cnn.tensors[fused.first].name; });
  std::optional<OutputCheck> check;
  if (!job.request.timing_only) {
    check.emplace(compiled, job, outputs);
  }
  feed_image(compiled.image, compiled.network, job.stimulus, plan.setup.values,
             value_coding(compiled), check ? &check->hardware() : nullptr);
  compiled.image.may_outgrow_memory = job.request.timing_only;
  result.board =
      simulate_image(result.design, plan.setup, std::move(compiled.image), names,
                     check ? check->watching(job.request.observers) : job.request.observers);
  if (check) {
    add_check(result, check->finish(precision_keys()));
  }
  result.time_percent = group_shares(result.board.statistics, "pe_cycles");
  result.utilisation_percent =
      percent(as_double(result.board.statistics["pe_cycles.mac"]),
              as_double(all_multipliers(plan.setup) * result.board.cycles));
  result.capacities = capacities_of(plan);
  add_steady_state(result, plan, job);
  add_rooflines(result, compiled);
  add_advice(result, compiled);
  add_cost(result, cnn);
  result.details = std::make_shared<Details>(std::move(compiled));
}

/// A pipeline has the stages of the design's workload. A single engine is built for no workload, so
/// of the memories that one would size, it has only those that the design fixes.
void elaborate_design(const Design& design, const std::function<void()>& inspect) {
  Plan plan{setup_of(design), {}, {}};
  if (plan.setup.params.pipelined()) {
    Workload workload = load_workload(design.workload, design.seed);
    adapt_workload(design, workload);
    plan = compile_dense(workload.network, {1, 1}, design, {nullptr, false}).plan;
  } else {
    size_memories(plan, 0);
  }
  DenseAccelerator accelerator("accelerator", plan.setup);
  const Board board(design, accelerator);
  sc_core::sc_get_curr_simcontext()->elaborate();
  inspect();
}

}  // namespace

const esesim::Engine engine_definition = {
    .keys = design_keys,
    .check = check_params,
    .timing_needs_values = [](const Design& /*design*/) { return false; },
    .adapt = adapt_workload,
    .stage_rules = rules_for_stages,
    .capacities = capacities_of_job,
    .simulate = simulate_job,
    .compute = compute_job,
    .elaborate = elaborate_design,
    .page_script = "sim/engines/dense/page.js",
    .price = price_job,
    .search_axes = search_axes};

BoardResult simulate_image(const Design& design, const Setup& setup, MemoryImage image,
                           std::vector<std::string> pass_names, const Observers& observers) {
  DenseAccelerator accelerator("accelerator", setup);
  accelerator.name_passes(std::move(pass_names));
  BoardResult board = Board(design, accelerator).run(std::move(image), observers);
  const Statistics& counts = board.statistics;
  require(group_total(counts, "pe_cycles") == all_multipliers(setup) * board.cycles,
          "the multipliers' cycles do not add up to multipliers x cycles");
  require(
      setup.params.pipelined() || counts["initial_cycles"] + counts["pass_cycles"] == board.cycles,
      "the layers' cycles do not add up to the run's");
  return board;
}

PassCounts::PassCounts(const Statistics& statistics, std::size_t pass)
    : macs(statistics.at("pe_cycles.mac", pass)),
      sweeps(statistics.at("sweeps", pass)),
      read_bytes(statistics.at("read_bytes", pass)),
      written_bytes(statistics.at("written_bytes", pass)),
      busy(statistics.at("busy_cycles", pass)),
      start(statistics.at("start_cycles", pass)),
      wait_input(statistics.at("stalls.wait_input", pass)),
      wait_output(statistics.at("stalls.wait_output", pass)),
      load_cycles(statistics.at("load_cycles", pass)),
      on_chip_load_cycles(statistics.at("on_chip_load_cycles", pass)),
      lane_cycles(statistics.at("lane_cycles", pass)),
      post_cycles(std::max(lane_cycles, statistics.at("store_cycles", pass))) {}

std::vector<PassCounts> pass_counts(const BoardResult& board) {
  std::vector<PassCounts> passes;
  while (passes.size() < board.statistics.list("pe_cycles.mac").size()) {
    passes.emplace_back(board.statistics, passes.size());
  }
  return passes;
}

}  // namespace esesim::dense

#include "run/dense_run.hpp"

#include "cost/dense_cost.hpp"
#include "engines/dense/compile/dense_compiler.hpp"
#include "engines/dense/compile/plan.hpp"
#include "graph/passes.hpp"
#include "report/dense_report.hpp"
#include "run/output_check.hpp"
#include "run/steady_state.hpp"
#include "support/json.hpp"

namespace esesim {
namespace {

template <class Number>
Check check_maps(const Job& job, dense::CompiledCnn& compiled, const DenseResult& result,
                 Arrays* outputs) {
  const SequenceValues<Number> maps = compiled.read_outputs<Number>(result.board.outputs);
  Check check = check_outputs(compiled, job.stimulus, maps,
                              {"numbers.weight_bits", "numbers.map_bits", "post.table"});
  // The hardware leaves out rows that no later layer reads, and so may saturate less often.
  check.saturations = result.statistics["saturations"] + compiled.inputs.saturations;
  if (outputs != nullptr) {
    *outputs = job.workload.interface->present(job.workload.network, job.stimulus,
                                               compiled.to_float(maps));
  }
  return check;
}

}  // namespace

Workload as_dense_workload(Workload workload) {
  if (!workload.network.of_maps) {
    workload.network = as_maps(workload.network);
  }
  workload.interface = std::make_shared<Interface>(workload.interface->for_images(step_role));
  return workload;
}

double run_dense(const Job& job, Json& report, Arrays* outputs) {
  const RunRequest& request = job.request;
  const Graph& cnn = job.workload.network;
  dense::CompiledCnn compiled =
      dense::compile_dense(cnn, job.stimulus, request.design,
                           {job.calibration ? &*job.calibration : nullptr, !request.timing_only});
  std::vector<std::string> names;
  names.reserve(compiled.plan.layers.size());
  for (const dense::PassLayers& fused : compiled.plan.layers) {
    names.push_back(cnn.tensors[fused.first].name);
  }
  const DenseResult result = simulate_dense(request.design, compiled.plan.setup,
                                            std::move(compiled.image), names, request.observers);
  report["workload"]["rounds"] = 1;
  report["workload"]["synthetic_weights"] = cnn.has_synthetic_weights();
  add_dense_report(report, request.design, cnn, compiled.plan, result,
                   dense_steady_state(job, cnn, compiled.plan, result));
  add_dense_cost(report, request.design, compiled, result.board);

  const auto check = request.design.dense.floating() ? check_maps<float> : check_maps<Value>;
  report["check"] = check_json(
      request.timing_only ? std::nullopt : std::optional(check(job, compiled, result, outputs)));
  return result.board.simulate_s;
}

void elaborate_dense(const Design& design, const std::function<void()>& inspect) {
  dense::Setup setup = dense::setup_of(design);
  if (design.dense.pipelined()) {
    const Graph cnn = as_dense_workload(load_workload(design.workload, design.seed)).network;
    dense::Plan plan = dense::plan_passes(cnn, design);
    MemoryImage image;
    dense::place_maps(cnn, 1, plan, image);
    setup = plan.setup;
  }
  elaborate_dense(design, setup, inspect);
}

}  // namespace esesim

#include "run/sparse_run.hpp"

#include "report/sparse_report.hpp"
#include "run/output_check.hpp"
#include "run/steady_state.hpp"
#include "support/error.hpp"
#include "support/json.hpp"

namespace esesim {

Compiled compile_job(const Job& job) {
  return compile_sparse(job.workload.network, job.stimulus, job.request.design,
                        {job.calibration ? &*job.calibration : nullptr, !job.request.timing_only});
}

double run_sparse(const Job& job, Json& report, Arrays* outputs) {
  const RunRequest& request = job.request;
  const Design& design = request.design;
  if (request.timing_only && design.sparse.skip_zeros) {
    refuse("--timing-only cannot be used with skip_zeros, where the values decide the timing");
  }
  Compiled compiled = compile_job(job);
  sparse::Setup setup = sparse_setup(design);
  setup.fold = request.fold;
  setup.values = !request.timing_only;
  SparseResult result = simulate_sparse(design, setup, std::move(compiled.executable.image),
                                        compiled.executable.states, request.observers);

  report["workload"]["rounds"] = compiled.executable.layout.rounds();
  report["workload"]["synthetic_weights"] = compiled.network.has_synthetic_weights();
  add_sparse_report(report, design, compiled, result, sparse_steady_state(job, compiled, result));
  if (request.timing_only) {
    report["check"] = check_json(std::nullopt);
    return result.board.simulate_s;
  }
  const SequenceValues<Value> fixed = compiled.read_outputs(std::move(result.board.outputs));
  const char* weight_key = design.sparse.format.codebook_bits > 0 ? "bits.codebook" : "bits.weight";
  Check check =
      check_outputs(compiled, job.stimulus, fixed, {weight_key, "bits.activation", "vector.table"});
  check.bit_exact &=
      check.saturations == result.statistics["saturations"] + compiled.inputs.saturations;
  report["check"] = check_json(check);
  if (outputs != nullptr) {
    *outputs = job.workload.interface->present(job.workload.network, job.stimulus,
                                               compiled.to_float(fixed));
  }
  return result.board.simulate_s;
}

}  // namespace esesim

#include "run/sparse_run.hpp"

#include "compile/fixed_reference.hpp"
#include "compile/prune.hpp"
#include "compile/reference_kernels.hpp"
#include "report/sparse_report.hpp"
#include "run/output_check.hpp"
#include "run/sparse_losses.hpp"
#include "run/steady_state.hpp"
#include "support/error.hpp"
#include "support/json.hpp"

namespace esesim {
namespace {

bool has_synthetic_matrix(const Job& job) {
  return std::ranges::any_of(job.workload.network.matrices, &Matrix::synthetic);
}

Difference error_against(const SequenceValues<float>& exact, const SequenceValues<Value>& outputs,
                         const Scales& scales) {
  Difference error;
  for (std::size_t sequence = 0; sequence < outputs.size(); ++sequence) {
    error += difference(outputs[sequence], scales.sequences[sequence], exact[sequence]);
  }
  return error;
}

/// The network before pruning, or nothing if no trained matrix was pruned.
std::optional<Network> unpruned(const Job& job, const Network& pruned) {
  Network network = job.workload.network;
  bool differs = false;
  for (std::size_t index = 0; index < network.matrices.size(); ++index) {
    Matrix& matrix = network.matrices[index];
    const std::optional<double> density = pruned.matrices[index].density;
    differs |= !matrix.synthetic() && density.value_or(1) < 1;
    matrix.density = matrix.synthetic() ? density : std::nullopt;
  }
  Design design = job.request.design;
  design.prune.density.reset();
  return differs ? std::optional(prune(std::move(network), design)) : std::nullopt;
}

Check check_outputs(const Job& job, Compiled& compiled, const SequenceValues<Value>& outputs,
                    std::uint64_t saturations) {
  const Scales& scales = compiled.quantised.scales;
  Check check;
  check.synthetic_weights = has_synthetic_matrix(job);
  check.error = check.unpruned_error =
      error_against(std::exchange(compiled.float_outputs, {}), outputs, scales);
  if (const auto network = unpruned(job, compiled.network)) {
    check.unpruned_error =
        error_against(run_float(*network, job.stimulus).outputs, outputs, scales);
  }
  const FixedRun reference = run_fixed(compiled.network, compiled.quantised, compiled.inputs.values,
                                       compiled.streams, compiled.steps);
  check.bit_exact = reference.outputs == outputs && reference.saturations == saturations;
  check.saturations = saturations + compiled.inputs.saturations;
  for (std::size_t sequence = 0; sequence < outputs.size(); ++sequence) {
    if (!outputs[sequence].empty()) {
      check.add_output(std::as_bytes(std::span(outputs[sequence])), scales.sequences[sequence]);
    }
  }
  if (!check.keeps_answers()) {
    check.worst_loss =
        worst_sparse_loss(job.workload.network, compiled, job.stimulus, job.request.design.sparse);
  }
  return check;
}

}  // namespace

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
  report["workload"]["synthetic_weights"] = has_synthetic_matrix(job);
  add_sparse_report(report, design, compiled, result, sparse_steady_state(job, compiled, result));
  if (request.timing_only) {
    report["check"] = check_json(std::nullopt);
    return result.board.simulate_s;
  }
  const SequenceValues<Value> fixed = compiled.read_outputs(std::move(result.board.outputs));
  report["check"] =
      check_json(check_outputs(job, compiled, fixed, result.statistics["saturations"]));
  if (outputs != nullptr) {
    *outputs = job.workload.interface->present(job.workload.network, job.stimulus,
                                               compiled.to_float(fixed));
  }
  return result.board.simulate_s;
}

}  // namespace esesim

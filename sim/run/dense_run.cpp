#include "run/dense_run.hpp"

#include <cmath>

#include "compile/dense/dense_compiler.hpp"
#include "compile/dense/placement.hpp"
#include "cost/dense_cost.hpp"
#include "report/dense_report.hpp"
#include "run/dense_losses.hpp"
#include "run/output_check.hpp"
#include "run/steady_state.hpp"
#include "support/error.hpp"
#include "support/json.hpp"
#include "support/npz.hpp"
#include "workload/lowering/lowering.hpp"

namespace esesim {
namespace {

const Cnn& cnn_of(const Workload& workload) {
  if (!workload.cnn) {
    throw SimulationFault("a dense engine was given a workload that was not prepared for it");
  }
  return *workload.cnn;
}

const Cnn& as_cnn(Workload& workload) {
  lower_to_cnn(workload);
  return cnn_of(workload);
}

Images read_images(const Cnn& cnn, const Path& path, std::optional<std::size_t> count) {
  Arrays arrays = read_arrays(path);
  return at_place(path.string(), [&] { return accept_images(cnn, std::move(arrays), count); });
}

bool has_synthetic_layer(const Cnn& cnn) {
  return std::ranges::any_of(cnn.layers, [](const CnnLayer& layer) {
    return layer.kind == CnnLayer::Kind::convolution && !layer.weights;
  });
}

/// Also turns what the host read into floats, in `outputs`.
Check check_maps(const Job& job, const dense::CompiledCnn& compiled, const DenseResult& result,
                 Images& outputs) {
  const Cnn& cnn = cnn_of(job.workload);
  const unsigned each = compiled.plan.setup.params.map_bytes();
  Check check;
  check.synthetic_weights = has_synthetic_layer(cnn);
  check.bit_exact = true;
  check.saturations = result.statistics["saturations"] + compiled.input_saturations;
  for (std::size_t port = 0; port < cnn.outputs.size(); ++port) {
    const std::vector<std::uint8_t>& bytes = result.board.outputs[port].bytes;
    const int fraction_bits = compiled.formats.fraction_bits[cnn.outputs[port].map];
    std::vector<float>& values = outputs.maps.emplace_back(bytes.size() / each);
    dense::decode(bytes.data(), each, values.size(), values.data());
    check.bit_exact &= values == compiled.exact_outputs[port];
    check.add_output(std::as_bytes(std::span(bytes)), fraction_bits);
    const double scale = std::ldexp(1.0, -fraction_bits);
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = static_cast<float>(values[i] * scale);
      check.error.add(values[i], compiled.float_outputs[port][i]);
    }
  }
  check.unpruned_error = check.error;  // the dense engines never prune
  if (!check.keeps_answers()) {
    check.worst_loss = worst_dense_loss(cnn, compiled, job.images);
  }
  return check;
}

}  // namespace

void prepare_dense(Job& job) {
  const RunRequest& request = job.request;
  const Cnn& cnn = as_cnn(job.workload);
  job.images = request.input
                   ? read_images(cnn, *request.input, request.steps)
                   : synthesise_images(cnn, request.steps.value_or(request.design.dense.images),
                                       request.design.seed);
  if (request.calibration) {
    job.calibration_images = read_images(cnn, *request.calibration, std::nullopt);
  }
  job.stimulus.steps = job.images.count();
}

double run_dense(const Job& job, Json& report, Arrays* outputs) {
  const RunRequest& request = job.request;
  const Cnn& cnn = cnn_of(job.workload);
  dense::CompiledCnn compiled = dense::compile_dense(
      cnn, job.images, request.design,
      {job.calibration_images ? &*job.calibration_images : nullptr, !request.timing_only});
  std::vector<std::string> names;
  names.reserve(compiled.plan.layers.size());
  for (const dense::PassLayers& fused : compiled.plan.layers) {
    names.push_back(cnn.layers[fused.first].name);
  }
  const DenseResult result = simulate_dense(request.design, compiled.plan.setup,
                                            std::move(compiled.image), names, request.observers);

  report["workload"]["rounds"] = 1;
  report["workload"]["synthetic_weights"] = has_synthetic_layer(cnn);
  add_dense_report(report, request.design, cnn, compiled.plan, result,
                   dense_steady_state(job, cnn, compiled.plan, result));
  add_dense_cost(report, request.design, compiled, result.board);
  Images results{job.images.leading, {}};
  report["check"] =
      check_json(request.timing_only ? std::nullopt
                                     : std::optional(check_maps(job, compiled, result, results)));
  if (outputs != nullptr) {
    *outputs = present_images(cnn, std::move(results));
  }
  return result.board.simulate_s;
}

void elaborate_dense(const Design& design, const std::function<void()>& inspect) {
  dense::Setup setup = dense::setup_of(design);
  if (design.dense.pipelined()) {
    Workload workload = load_workload(design.workload, design.seed);
    dense::Plan plan = dense::plan_passes(as_cnn(workload), design);
    MemoryImage image;
    dense::place_maps(as_cnn(workload), 1, plan, image);
    setup = plan.setup;
  }
  elaborate_dense(design, setup, inspect);
}

}  // namespace esesim

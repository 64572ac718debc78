#include "engines/sparse/export/export.hpp"
#include "engines/sparse/sparse_engine.hpp"
#include "netlist/board.hpp"
#include "sparse/sparse_accelerator.hpp"
#include "support/error.hpp"
#include "support/json.hpp"

namespace esesim::sparse {
namespace {

bool skips_columns(const Design& design) { return design.params<Params>().skips_columns(); }

/// The compiler takes any graph as it is, and each channel gets a stream.
SyntheticSize adapt_workload(const Design& design, Workload& /*workload*/) {
  return {.streams = design.params<Params>().channels};
}

StageRules rules_for_stages(const Design& design) {
  const std::size_t channels = design.params<Params>().channels;
  return {Abilities::maps_and_vectors, stream_role, channels, channels, true, sizeof(Value)};
}

Compiled compile_job(const Job& job) {
  return compile_sparse(job.workload.network, job.stimulus, job.request.design,
                        job.compile_options());
}

std::vector<Capacity> capacities_of_job(const Job& job) {
  return capacities_of(job.request.design, compile_job(job).executable);
}

PrecisionKeys precision_keys(const Design& design) {
  const bool has_codebook = design.params<Params>().format.codebook_bits > 0;
  return {has_codebook ? "bits.codebook" : "bits.weight", "bits.activation", "vector.table"};
}

void add_check(Result& result, Check check) {
  if (check.saturations != result.board.statistics["saturations"] + check.input_saturations) {
    check.bit_exact = false;
  }
  result.check = std::move(check);
}

Check compute_job(const Job& job, Arrays* outputs) {
  Compiled compiled = compile_job(job);
  return OutputCheck(compiled, job, outputs).finish(precision_keys(job.request.design));
}

void simulate_job(const Job& job, Result& result, Arrays* outputs) {
  const RunRequest& request = job.request;
  if (request.timing_only && skips_columns(request.design)) {
    refuse("--timing-only cannot be used with {}, where the values decide the timing",
           request.design.params<Params>().skip_zeros ? "skip_zeros" : "delta.threshold");
  }
  check_data_fit(job, sizeof(Value));
  Compiled compiled = compile_job(job);
  Setup setup = sparse_setup(request.design, compiled.executable);
  setup.watched = request.observers.read_every_cycle;
  setup.fold = request.fold;
  setup.values = !request.timing_only;
  std::optional<OutputCheck> check;
  if (setup.values) {
    check.emplace(compiled, job, outputs);
  }
  MemoryImage image = std::move(compiled.executable.image);
  feed_image(image, compiled.network, job.stimulus, setup.values, value_coding(compiled),
             check ? &check->hardware() : nullptr);
  image.may_outgrow_memory = request.timing_only;
  result.board = simulate_image(request.design, setup, std::move(image), compiled.executable.states,
                                check ? check->watching(request.observers) : request.observers);
  if (check) {
    add_check(result, check->finish(precision_keys(result.design)));
  }
  result.workload.rounds = compiled.executable.layout.rounds();
  result.utilisation_percent =
      issuing_percent(result, as_double(setup.params.channels * result.board.cycles));
  add_steady_state(result, compiled, job);
  add_schedule(result, compiled);
  add_advice(result, compiled);
  add_cost(result, compiled);
  result.details = std::make_shared<Details>(std::move(compiled));
}

void elaborate_design(const Design& design, const std::function<void()>& inspect) {
  Setup setup = sparse_setup(design);
  setup.fold = false;
  SparseAccelerator accelerator("accelerator", setup);
  const Board board(design, accelerator);
  sc_core::sc_get_curr_simcontext()->elaborate();
  inspect();
}

std::string export_summary(const Json& manifest, std::size_t files, const std::string& folder) {
  const std::size_t matrices = manifest["matrices"].size();
  std::string text = fmt::format(
      "Wrote {} to {}: {} {} on {}, {} of {}\n", plural(files, "file"), printable(folder), matrices,
      matrices == 1 ? "matrix" : "matrices", plural(manifest["config"]["pes"], "PE"),
      plural(manifest["streams"], "stream"), plural(manifest["steps"], "step"));
  for (const Json& mask : manifest["masks"]) {
    if (mask["written"] == false) {
      text += fmt::format("masks.npz leaves out {}, which is past its limit of {} elements\n",
                          printable(mask["name"].get<std::string>()), with_commas(max_elements));
    }
  }
  return text;
}

std::string export_to(const Job& job, const Path& path, bool with_rtl) {
  if (with_rtl) {
    check_rtl_covers(job.request.design);
  }
  if (job.stages) {
    ExportFolder folder(path);
    const Json manifest = export_stages(folder, job, with_rtl);
    return export_summary(manifest, folder.commit(manifest), path.string());
  }
  const Compiled compiled = compile_for_export(job);
  ExportFolder folder(path);
  const Json manifest = export_job(folder, job, compiled);
  if (with_rtl) {
    export_rtl(folder, job.request.design, compiled.executable);
  }
  return export_summary(manifest, folder.commit(manifest), path.string());
}

}  // namespace

const Engine engine_definition = {.keys = design_keys,
                                  .check = check_params,
                                  .timing_needs_values = skips_columns,
                                  .adapt = adapt_workload,
                                  .stage_rules = rules_for_stages,
                                  .capacities = capacities_of_job,
                                  .simulate = simulate_job,
                                  .compute = compute_job,
                                  .elaborate = elaborate_design,
                                  .export_job = export_to,
                                  .page_script = "sim/engines/sparse/page.js",
                                  .folded_scope = "channel",
                                  .price = price_job,
                                  .search_axes = search_axes,
                                  .memories = memory_ports};

ValueCoding value_coding(const Compiled& compiled) {
  const std::size_t channels = compiled.executable.layout.channels;
  return {channels,
          [&compiled](std::size_t sequence, const std::vector<float>& values, std::size_t streams) {
            std::vector<Value> rounded;
            quantise_input(sequence, values, streams, compiled.quantised, rounded);
            return compiled.input_bytes(sequence, rounded, streams);
          },
          [channels](const std::vector<std::uint8_t>& bytes, std::size_t streams) {
            const std::vector<Value> numbers = SequenceLayout{streams, channels}.unpack(bytes);
            return std::vector<float>(numbers.begin(), numbers.end());
          }};
}

BoardResult simulate_image(const Design& design, const Setup& setup, MemoryImage image,
                           const std::vector<std::string>& state_names,
                           const Observers& observers) {
  SparseAccelerator accelerator("accelerator", setup);
  accelerator.name_states(state_names);
  BoardResult board = Board(design, accelerator).run(std::move(image), observers);
  const Statistics& counts = board.statistics;
  require(
      group_total(counts, "pe_cycles") == board.cycles * setup.params.channels * setup.params.pes,
      "the PE-cycles do not add up to channels x PEs x cycles");
  require(counts["scheduler.initial"] + counts["phase_cycles"] + counts["scheduler.final"] ==
              board.cycles,
          "the scheduler's states do not add up to the run's cycles");
  require(group_total(counts, "scheduler") == board.cycles,
          "the scheduler's waits do not add up to the run's cycles");
  return board;
}

}  // namespace esesim::sparse

#include "report/sparse_report.hpp"

#include <fmt/core.h>

#include "cost/sparse_cost.hpp"
#include "report/bottleneck.hpp"
#include "report/run_report.hpp"
#include "report/statistics_report.hpp"
#include "report/text_lines.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

double real(std::uint64_t count) { return static_cast<double>(count); }

void add_rates(Json& report, const Design& design, const SparseResult& result,
               const SparseSteadyState& steady) {
  add_latency(report, design, result.board.cycles, steady.time);
  const double steps_per_s = report["rate"]["steps_per_s"];
  const auto rate = [&](double macs) { return 2 * macs * steps_per_s / 1e9; };
  report["gops"] = {{"useful", rate(steady.macs)},
                    {"issued", rate(steady.macs + steady.fillers)},
                    {"dense_equivalent", rate(steady.dense_macs)},
                    {"peak", gops(design, real(design.sparse.pes) * design.sparse.channels, 1)}};
}

void add_pes(Json& report, const Design& design, const SparseResult& result) {
  const Statistics& counts = result.statistics;
  report["stalls"] = Json::object();
  report["pe_cycles"] = Json::object();
  const double pes = design.sparse.pes;
  const double issuing = real(counts["pe_cycles.mac"] + counts["pe_cycles.filler"]);
  const double product_cycles = real(counts["fullest_fifo"]);
  report["utilisation"] = {
      {"percent", percent(issuing, pes * design.sparse.channels * real(result.board.cycles))},
      {"in_products_percent", percent(issuing, pes * product_cycles)}};
  const std::span<const Cycle> counted = counts.list("fullest_fifo");
  std::vector<Cycle> levels(counted.begin(), counted.end());
  levels.resize(std::max<std::size_t>(levels.size(), 1));
  report["fifo"] = {
      {"mean_level",
       product_cycles > 0 ? real(counts["fifo_level_sum"]) / (pes * product_cycles) : 0},
      {"peak_level", levels.size() - 1},
      {"cycles_by_fullest_level", levels}};
  report["pe_entries"] = counts.list("pe_entries");
  report["activity"] = Json::object();
}

/// Names each overhead that takes more bits than the non-zeros do, or is null.
Json storage_warning(const sparse::Params& params, const MatrixStorage& storage) {
  const WeightFormat& format = weight_format(params);
  const double useful_bytes =
      real(storage.nonzeros * format.streams(params)[weight_stream].field_bits) / 8;
  std::vector<std::string> parts;
  for (const auto& [name, bytes, remedy] : format.overheads(storage, params)) {
    if (storage.nonzeros > 0 && bytes > useful_bytes) {
      parts.push_back(fmt::format("{} swamp the weights, at {} times their size (try {})", name,
                                  figure_text(bytes / useful_bytes), remedy));
    }
  }
  return parts.empty() ? Json() : Json(join(parts, "; "));
}

void add_ops(Json& report, const Design& design, const Compiled& compiled,
             const SparseResult& result) {
  const Executable& executable = compiled.executable;
  Json ops = Json::array();
  for (std::size_t phase = 0; phase < executable.phases.size(); ++phase) {
    if (const auto index = executable.phases[phase].matrix) {
      const Matrix& matrix = compiled.network.matrices[*index];
      const MatrixStorage& size = executable.matrices[*index];
      ops.push_back({{"name", matrix.name},
                     {"rows", matrix.rows},
                     {"columns", matrix.columns},
                     {"nonzeros", size.nonzeros},
                     {"entries", size.entries},
                     {"issue_cycles", result.statistics.at("last_issue_cycles", phase)},
                     {"fifo_full", result.statistics.at("last_fifo_full", phase)}});
    }
  }
  report["ops"] = ops;
  const MatrixStorage total = executable.storage();
  Json& storage = report["storage"] = {{"nonzeros", total.nonzeros}, {"entries", total.entries}};
  for (const MatrixStream stream : matrix_streams) {
    storage[weight_format(design.sparse).streams(design.sparse)[stream].bytes_field] =
        total.bytes[stream];
  }
  storage["warning"] = storage_warning(design.sparse, total);
}

void add_schedule(Json& report, const Compiled& compiled, const SparseResult& result) {
  const Executable& executable = compiled.executable;
  const Statistics& counts = result.statistics;
  std::vector<Cycle> state_cycles(executable.states.size());
  std::vector<Cycle> layer_cycles(compiled.network.layers.size());
  std::vector<std::uint64_t> layer_macs(layer_cycles.size());
  Json phases = Json::array();
  for (std::size_t phase = 0; phase < executable.phases.size(); ++phase) {
    const PhaseLabel& label = executable.phases[phase];
    const std::uint32_t state = executable.program.phases[phase].state;
    state_cycles[state] += counts.at("phase_cycles", phase);
    layer_cycles[label.layer] += counts.at("phase_cycles", phase);
    layer_macs[label.layer] += counts.at("phase_macs", phase);
    phases.push_back(
        {{"state", executable.states[state]},
         {"product", label.matrix ? Json(compiled.network.matrices[*label.matrix].name) : Json()},
         {"vector", label.vector_results},
         {"cycles", counts.at("phase_cycles", phase)},
         {"start", counts.at("last_start", phase)},
         {"launch", counts.at("last_launch", phase)},
         {"matrix_end", counts.at("last_matrix_end", phase)},
         {"vector_end", counts.at("last_vector_end", phase)},
         {"end", counts.at("last_end", phase)}});
  }
  for (std::size_t layer = 0; layer < layer_cycles.size(); ++layer) {
    report["layers"].push_back({{"name", compiled.network.layers[layer].name},
                                {"macs", layer_macs[layer]},
                                {"cycles", layer_cycles[layer]}});
  }
  report["states"].push_back({{"name", "INITIAL"}, {"cycles", counts["scheduler.initial"]}});
  for (std::size_t state = 0; state < state_cycles.size(); ++state) {
    report["states"].push_back(
        {{"name", executable.states[state]}, {"cycles", state_cycles[state]}});
  }
  report["states"].push_back({{"name", "FINAL"}, {"cycles", counts["scheduler.final"]}});
  report["phases"] = phases;
}

}  // namespace

void add_sparse_report(Json& report, const Design& design, const Compiled& compiled,
                       const SparseResult& result, const SparseSteadyState& steady) {
  add_rates(report, design, result, steady);
  add_pes(report, design, result);
  add_ops(report, design, compiled, result);
  add_schedule(report, compiled, result);
  add_statistics(report, result.statistics);
  add_board(report, design, result.board);
  add_sparse_cost(report, design, compiled, result);
  add_sparse_bottleneck(report, design, compiled, result);
}

}  // namespace esesim

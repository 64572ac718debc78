#pragma once

#include "study/sweep/sweep_findings.hpp"
#include "support/output_file.hpp"

/// The three forms of a finished sweep.
namespace esesim {

struct SweepResult {
  const SweepGrid& grid;
  std::vector<SweepPoint> points;
  SweepFindings findings;

  [[nodiscard]] bool on_front(std::size_t point) const {
    return !findings.pareto.empty() && findings.pareto[point];
  }
};

/// A row for each point: the axes, `status`, `pareto`, the report's scalars, `config.*`, `host.*`.
void write_sweep_csv(OutputFile& file, const SweepResult& sweep);
/// A table and the findings, for the terminal.
std::string sweep_text(const SweepResult& sweep, const Path& folder);
/// What `sweep_html` takes. The reports move into it.
Json sweep_json(SweepResult sweep);

}  // namespace esesim

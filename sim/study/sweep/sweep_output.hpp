#pragma once

#include "study/sweep/sweep_findings.hpp"
#include "support/output_file.hpp"

/// The three forms of a finished sweep.
namespace esesim {

struct SweepResult {
  const SweepGrid& grid;
  std::vector<std::string> settings;  ///< what `--set` gave
  std::vector<SweepPoint> points;
  SweepFindings findings;

  /// The names of the workloads that ran.
  [[nodiscard]] std::string workloads() const;
};

/// A row for each point: the axes, `status`, `pareto`, `best`, `seeds.*` if the seed is varied, the
/// report's scalars, `config.*`, `host.*`.
void write_sweep_csv(OutputFile& file, const SweepResult& sweep);
/// A table and the findings, for the terminal.
std::string sweep_text(const SweepResult& sweep, const Path& folder);
/// What `sweep_html` takes. The reports move into it.
Json sweep_json(SweepResult sweep);

}  // namespace esesim

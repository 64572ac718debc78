#pragma once

#include "compile/sparse_compiler.hpp"
#include "report/memory_limits.hpp"
#include "report/time_shares.hpp"

namespace esesim {

/// For each kind of loss in a sparse run, the settings that would shrink it. Each allows for what
/// would hold the run back next: work that runs side by side, and the memory.
class SparseRemedies {
 public:
  SparseRemedies(const Design& design, const Compiled& compiled, const SparseResult& result,
                 const TimeShares& time);

  [[nodiscard]] const MemoryLimits& limits() const { return limits_; }

  [[nodiscard]] Remedy more_pes() const;
  [[nodiscard]] Remedy even_load() const;
  [[nodiscard]] Remedy fewer_fillers() const;
  [[nodiscard]] Remedy fewer_columns() const;
  [[nodiscard]] Remedy deeper_fifos() const;
  [[nodiscard]] Remedy wider_chain() const;
  [[nodiscard]] Remedy faster_memory() const;
  [[nodiscard]] Remedy quicker_start() const;

 private:
  [[nodiscard]] Remedy with_pes(unsigned pes) const;
  [[nodiscard]] double busiest_pe_cycles(unsigned pes, bool evenly_pruned) const;
  [[nodiscard]] double chain_saving(unsigned lanes, unsigned multiplier_lanes) const;
  [[nodiscard]] double product_saving(double cycles) const;
  [[nodiscard]] Remedy fed(Remedy remedy, double more_bytes = 0) const;

  const Design& design_;
  const sparse::Params& params_;
  const Compiled& compiled_;
  const SparseResult& result_;
  TimeShares time_;
  MemoryLimits limits_;
  std::vector<double> runs_;  ///< of each phase
};

}  // namespace esesim

#include "sparse/spmv.hpp"

#include <fmt/core.h>

namespace esesim::sparse {

Spmv::Spmv(const sc_core::sc_module_name& name, const Clock& clock, const Setup& setup)
    : CommandedUnit(name, clock), pes_(setup.params.pes), values_(setup.values) {}

bool Spmv::begin(const Command& command) {
  if (command.product().rows == 0) {
    return false;
  }
  cycle_ = 0;
  bank_ = command.product().bank;
  results->reserve(bank_,
                   values_ ? std::max<std::size_t>(command.product().rows, padded_lanes(pes_)) : 0);
  return true;
}

Activity Spmv::step(const Command& /*command*/) {
  const std::uint64_t cycle = cycle_++;
  if (cycle < IssuePipeline::latency) {
    return Activity::stalled;
  }
  const std::uint64_t issue_cycle = cycle - IssuePipeline::latency;
  if (values_) {
    written_ = &pipeline->issued_in(issue_cycle);
    kernels_.accumulate(*written_, {fifos->activations(0), fifos->slot_mask() + 1},
                        results->sums(bank_));
    wrote_.fire(clock());
  }
  if (issue_cycle != pipeline->last_cycle()) {
    return Activity::stalled;  // SpmatRead alone reports progress to the watchdog.
  }
  pipeline->set_last_cycle(IssuePipeline::open);
  finished->arrive();
  return Activity::done;
}

Probes Spmv::probes() const {
  Probes probes;
  for (std::size_t pe = 0; pe < pes_; ++pe) {
    const auto writes = [this, pe] { return wrote_.high(clock()) && written_->weight[pe] != 0; };
    const auto when_writing = [writes](auto read) {
      return [=]() -> std::int64_t { return writes() ? read() : 0; };
    };
    const auto row = [this, pe] { return static_cast<std::size_t>(written_->row[pe]); };
    const auto product = [this, pe] {
      return written_->weight[pe] * fifos->first_activation(written_->slot[pe]);
    };
    const std::string scope = fmt::format("pe{}.", pe);
    const Probe::Role role = pe == 0 ? Probe::Role::main : Probe::Role::detail;
    probes.push_back(unsigned_probe(scope + "write", 1, writes).as(role));
    probes.push_back(unsigned_probe(scope + "row", 32, when_writing(row)).as(role));
    probes.push_back(signed_probe(scope + "product", 32, when_writing(product)).as(role));
    probes.push_back(signed_probe(scope + "sum", accumulator_bits,
                                  when_writing([this, row] { return results->sum(bank_, row()); }))
                         .as(role));
  }
  return probes;
}

}  // namespace esesim::sparse

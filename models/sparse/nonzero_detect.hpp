#pragma once

#include "common/fifo.hpp"
#include "sparse/channel_memories.hpp"
#include "sparse/command.hpp"

namespace esesim::sparse {

struct Nonzero {
  static constexpr std::uint32_t none = UINT32_MAX;  ///< The whole vector is zero.
  std::uint32_t column = none;
  bool last = false;
};

/// EIE's tree of leading non-zero detectors, with four children to a node. Its root gives the
/// column of one non-zero activation in each cycle. The first takes a cycle for each level of the
/// tree.
class NonzeroDetect : public CommandedUnit {
 public:
  NonzeroDetect(const sc_core::sc_module_name& name, const Clock& clock, const Params& params);

  Port<VectorMemory> vectors{"vectors"};
  Port<Fifo<Nonzero>> nonzeros{"nonzeros"};

  [[nodiscard]] std::string waiting_for() const override { return busy() ? "ActQueue" : ""; }

 private:
  bool begin(const Command& command) override;
  Activity step(const Command& command) override;
  std::uint32_t find_from(const Product& product, std::uint32_t column);

  unsigned levels_ = 1;
  unsigned climbed_ = 0;
  std::uint32_t found_ = 0;
};

}  // namespace esesim::sparse

#pragma once

#include <array>
#include <span>

#include "compile/quantise.hpp"

namespace esesim {

struct FixedRun {
  SequenceValues<Value> outputs;
  std::uint64_t saturations = 0;
};

/// Sees each node that computes, in every step. Values are [element][stream].
class NodeObserver {
 public:
  virtual ~NodeObserver() = default;
  /// The operands come first, since the result may overwrite them.
  virtual void before(const Node& node, const std::array<const Value*, most_terms>& terms) = 0;
  virtual void after(const Node& node, std::span<const Value> result) = 0;
};

/// What the hardware must compute, to the bit. It works from the plain matrices, and knows nothing
/// of PEs, the encoding or the schedule.
FixedRun run_fixed(const Network& network, const Quantised& quantised,
                   const SequenceValues<Value>& inputs, std::size_t streams, std::size_t steps,
                   NodeObserver* observer = nullptr);

}  // namespace esesim

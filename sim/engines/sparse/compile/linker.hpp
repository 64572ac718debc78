#pragma once

#include <numeric>

#include "compile/memory_image.hpp"
#include "engines/sparse/compile/schedule.hpp"
#include "engines/sparse/compile/sequence_layout.hpp"
#include "engines/sparse/formats/weight_format.hpp"

namespace esesim {

/// What a phase does, in the network's terms.
struct PhaseLabel {
  std::size_t layer = 0;
  std::optional<std::size_t> matrix;
  std::vector<std::string> vector_results;  ///< in the order of the chain
};

/// A network laid out for one design.
struct Executable {
  sparse::Program program;
  /// `model` starts with each matrix's weight stream, then each one's index stream. `inputs` and
  /// `outputs` are the sequences of those roles, in the network's order.
  MemoryImage image;
  SequenceLayout layout;
  std::vector<std::string> states;  ///< by `Phase::state`
  std::vector<PhaseLabel> phases;
  std::vector<MatrixStorage> matrices;

  /// The size of all matrices together.
  [[nodiscard]] MatrixStorage storage() const {
    return std::accumulate(matrices.begin(), matrices.end(), MatrixStorage());
  }
};

/// Encodes the matrices, schedules the loops, and gives everything an address from `base` on.
Executable link_network(const Graph& network, const Quantised& quantised,
                        const SequenceValues<Value>& inputs, std::size_t streams, std::size_t steps,
                        const sparse::Setup& setup, Address base = 0);

}  // namespace esesim

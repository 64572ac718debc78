#pragma once

#include "workload/network_builder.hpp"

/// Recurrent cells and FC layers as programs for the same hardware.
namespace esesim {

/// One direction of one recurrent layer. Gates are in PyTorch's order: i, f, g, o for an LSTM and
/// r, z, n for a GRU. An empty bias or peephole is absent.
struct Cell {
  enum class Type : std::uint8_t { lstm, gru, rnn };
  struct Gate {
    Matrix input;
    Matrix recurrent;
    std::vector<float> bias = {};
    std::vector<float> recurrent_bias = {};
    std::vector<float> peephole = {};
  };

  Type type = Type::lstm;
  std::vector<Gate> gates;
  std::optional<Matrix> projection;
  bool reset_after = true;  ///< a GRU's reset gate scales the recurrent product, as in PyTorch
  Function gate_function = {Function::Kind::sigmoid};
  Function candidate_function = {Function::Kind::tanh};  ///< also an RNN's only function
  Function output_function = {Function::Kind::tanh};

  [[nodiscard]] std::size_t cells() const { return gates.at(0).input.rows; }
  [[nodiscard]] std::size_t outputs() const { return projection ? projection->rows : cells(); }
};

/// What a cell carries from step to step: zero at first, unless an earlier loop writes it.
struct CellState {
  View output;
  View memory;  ///< c, in an LSTM
};

CellState add_cell_state(NetworkBuilder& builder, const Cell& cell);
/// One step, in the current loop. The result is in `state.output`.
void add_cell_step(NetworkBuilder& builder, const Cell& cell, const View& input,
                   const CellState& state);

View add_fully_connected(NetworkBuilder& builder, Matrix weights, std::vector<float> bias,
                         const Function& function, const View& input);

}  // namespace esesim

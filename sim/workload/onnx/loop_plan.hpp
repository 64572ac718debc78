#pragma once

#include "workload/onnx/dataflow.hpp"

namespace esesim::importer {

/// Where a dataflow's operations run, and what passes through memory. Loops with even numbers run
/// once; those with odd numbers run over the steps, in either direction. Each operation takes the
/// earliest loop that it can, so values stay on chip until something needs a whole sequence.
class LoopPlan {
 public:
  struct Store {
    Run run;
    std::size_t sequence = 0;
    std::size_t offset = 0;
    bool flipped = false;  ///< the last step goes first
  };
  /// Consecutive elements of an operand: one run on chip, or a whole step of a sequence.
  struct Piece {
    std::vector<Run> runs;
    bool in_memory = false;
    std::size_t size = 0;
  };
  struct Loop {
    std::optional<bool> backward;
    std::vector<std::size_t> operations;
    std::multimap<std::size_t, Store> stores;  ///< by source
  };
  struct Output {
    std::size_t sequence = 0;
    std::vector<std::uint32_t>
        order;  ///< of its elements in the sequence; empty if they keep theirs
  };

  explicit LoopPlan(const Dataflow& flow);

  [[nodiscard]] std::vector<Piece> pieces(const Runs& operand, std::size_t loop) const;

  std::vector<Loop> loops;
  std::vector<Sequence> sequences;
  /// For each input, and each operation that reads its operand from memory.
  std::map<std::size_t, std::size_t> sequence_of_operation;
  std::map<std::vector<Run>, std::size_t> sequence_of_piece;
  std::vector<Output> outputs;
  std::vector<std::size_t> states;  ///< the operations

 private:
  Loop& loop_at(std::size_t loop);
  void place(std::size_t index);
  std::size_t loop_for_arithmetic(const Operation& operation);
  std::size_t loop_for_move(std::size_t index);
  /// Whether only the loop that computes the run has it on chip.
  [[nodiscard]] bool passes(const Run& run) const;
  std::size_t add_sequence(const std::string& name, Sequence::Role role, std::size_t features,
                           bool timed);
  /// Returns the last loop that stores any of them.
  std::size_t store(const std::vector<Run>& runs, std::size_t sequence, bool timed, bool flipped);

  const Dataflow& flow_;
  std::vector<std::size_t> loop_of_;
};

}  // namespace esesim::importer

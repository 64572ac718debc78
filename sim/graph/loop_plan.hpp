#pragma once

#include <map>

#include "graph/graph.hpp"

namespace esesim {

/// Decides in which loop each dataflow node runs, and what must pass through memory.
///
/// Loops with even numbers run once, and those with odd numbers run over the steps, in either
/// direction. Each node takes the earliest loop that it can. Some loops stay empty.
class LoopPlan {
 public:
  /// A view that a loop writes to memory.
  struct Store {
    View view;
    std::size_t sequence = 0;
    std::size_t offset = 0;
    bool flipped = false;  ///< the last step goes first
  };
  struct PlannedLoop {
    std::optional<bool> backward;  ///< unset while no node cares about the direction
    std::vector<std::size_t> nodes;
    std::multimap<std::size_t, Store> stores;  ///< by the tensor that they read
  };
  /// Consecutive elements of an operand: one view of a tensor, or a whole step of a sequence.
  struct Piece {
    std::vector<View> views;
    bool in_memory = false;
    std::size_t size = 0;
  };

  explicit LoopPlan(const Graph& graph);

  /// An operand as a node of loop number `loop` finds it.
  [[nodiscard]] std::vector<Piece> pieces(const Views& operand, std::size_t loop) const;

  std::vector<PlannedLoop> loops;
  std::vector<Sequence> sequences;  ///< the graph's own, and then internal ones
  /// For each node that moves values in time through memory, the sequence that it loads.
  std::map<std::size_t, std::size_t> sequence_of_node;
  std::map<std::vector<View>, std::size_t> sequence_of_piece;
  std::vector<std::size_t> states;  ///< the nodes with `Op::state`

 private:
  PlannedLoop& loop_at(std::size_t loop);
  void place(std::size_t index);
  std::size_t loop_for_arithmetic(const Node& node);
  std::size_t loop_for_move(std::size_t index);
  [[nodiscard]] bool is_fleeting(const View& view) const;
  std::size_t add_sequence(const std::string& name, std::size_t features);
  std::size_t store(const std::vector<View>& views, bool timed, Store target);

  const Graph& graph_;
  std::vector<std::size_t> loop_of_;  ///< by node
};

}  // namespace esesim

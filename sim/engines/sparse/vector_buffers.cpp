#include <algorithm>
#include <functional>

#include "engines/sparse/compile/schedule.hpp"
#include "engines/sparse/sparse_engine.hpp"

namespace esesim::sparse {
namespace {

/// Phases are numbered through all loops.
struct Lifetime {
  std::size_t first = SIZE_MAX;
  std::size_t last = 0;
  std::size_t written = 0;  ///< elements, so far
  bool leaves_chain = false;
};

class LifetimeFinder {
 public:
  explicit LifetimeFinder(const Graph& network)
      : network_(network), lifetimes_(network.tensors.size()) {
    for (const esesim::Loop& loop : network.loops) {
      const std::vector<PhasePlan> plans = schedule(network.nodes_of(loop));
      loop_first_ = phase_;
      loop_last_ = phase_ + plans.size() - 1;
      for (const PhasePlan& plan : plans) {
        visit(network.nodes_of(loop), plan);
        ++phase_;
      }
    }
  }

  [[nodiscard]] const std::vector<Lifetime>& lifetimes() const { return lifetimes_; }
  [[nodiscard]] std::size_t phases() const { return phase_; }

 private:
  void visit(std::span<const Node> nodes, const PhasePlan& plan) {
    for (const std::size_t load : plan.loads) {
      write(nodes[load].result);
      lifetimes_[nodes[load].result.tensor].leaves_chain = true;
    }
    if (plan.product) {
      read(nodes[*plan.product].input(0), true);
    }
    for (const auto& slot : plan.vector) {
      if (!slot) {
        continue;
      }
      const Node& node = nodes[slot->node];
      for (const Views& input : node.inputs) {
        if (node.op != Op::product) {  // Assemble reads the PEs' sums
          read(input.list()[0], false);
        }
      }
      write(node.result);
    }
    for (const std::size_t store : plan.stores) {
      read(nodes[store].input(0), true);
    }
  }

  static void hold(Lifetime& lifetime, std::size_t first, std::size_t last) {
    lifetime.first = std::min(lifetime.first, first);
    lifetime.last = std::max(lifetime.last, last);
  }
  void write(const View& view) {
    hold(lifetimes_[view.tensor], phase_, phase_);
    lifetimes_[view.tensor].written += view.size;
  }
  void read(const View& view, bool outside_chain) {
    if (network_.tensor_of(view).constant()) {
      return;
    }
    Lifetime& lifetime = lifetimes_[view.tensor];
    const bool outlives_step = lifetime.written < view.size || lifetime.first < loop_first_;
    hold(lifetime, outlives_step ? loop_first_ : phase_, outlives_step ? loop_last_ : phase_);
    lifetime.leaves_chain |= outside_chain || outlives_step;
  }

  const Graph& network_;
  std::vector<Lifetime> lifetimes_;
  std::size_t phase_ = 0;
  std::size_t loop_first_ = 0;
  std::size_t loop_last_ = 0;
};

}  // namespace

std::vector<std::uint64_t> vector_buffers(const Graph& network) {
  const LifetimeFinder finder(network);
  std::vector<std::vector<std::size_t>> starting(finder.phases());
  for (std::size_t tensor = 0; tensor < network.tensors.size(); ++tensor) {
    const Lifetime& lifetime = finder.lifetimes()[tensor];
    if (lifetime.leaves_chain || lifetime.first < lifetime.last) {
      starting[lifetime.first].push_back(tensor);
    }
  }
  // The k-th buffer is as large as the k-th largest live vector ever is.
  const auto size = [&](std::size_t tensor) -> std::uint64_t {
    return network.tensors[tensor].size();
  };
  std::vector<std::uint64_t> buffers;
  std::vector<std::size_t> live;
  for (std::size_t phase = 0; phase < starting.size(); ++phase) {
    std::erase_if(live,
                  [&](std::size_t tensor) { return finder.lifetimes()[tensor].last < phase; });
    for (const std::size_t tensor : starting[phase]) {
      live.insert(std::ranges::upper_bound(live, size(tensor), std::greater(), size), tensor);
    }
    buffers.resize(std::max(buffers.size(), live.size()));
    for (std::size_t rank = 0; rank < live.size(); ++rank) {
      buffers[rank] = std::max(buffers[rank], size(live[rank]));
    }
  }
  return buffers;
}

}  // namespace esesim::sparse

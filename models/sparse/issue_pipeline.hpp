#pragma once

#include <vector>

#include "common/link.hpp"
#include "sparse/issue.hpp"

namespace esesim::sparse {

/// The pipeline registers from SpmatRead to the accumulators. An entry is decoded in the cycle in
/// which it issues, multiplied in the next, added in the third and written in the fourth. SpmatRead
/// and SpMV both count the cycles of a product and find an issue by its cycle, so nothing has to be
/// shifted along.
class IssuePipeline : public Link {
 public:
  static constexpr std::uint64_t latency = 3;
  static constexpr std::uint64_t open = UINT64_MAX;

  IssuePipeline(const char* name, std::size_t pes)
      : Link(name), stages_(latency + 1, Issue(padded_lanes(pes))) {}

  Issue& issued_in(std::uint64_t cycle) { return stages_[cycle % (latency + 1)]; }
  [[nodiscard]] const Issue& issued_in(std::uint64_t cycle) const {
    return stages_[cycle % (latency + 1)];
  }

  /// The product's last issuing cycle, or `open` until SpmatRead has reached it.
  [[nodiscard]] std::uint64_t last_cycle() const { return last_cycle_; }
  void set_last_cycle(std::uint64_t cycle) {
    next_last_cycle_ = cycle;
    request_update();
  }

 private:
  void update() override { last_cycle_ = next_last_cycle_; }

  std::vector<Issue> stages_;
  std::uint64_t last_cycle_ = open;
  std::uint64_t next_last_cycle_ = open;
};

}  // namespace esesim::sparse

#include "engines/sparse/compile/schedule.hpp"

namespace esesim {
namespace {

using sparse::ChainStage;

/// Within a phase, loads come first and stores last. Between them the product and the stages of the
/// chain, which have their `ChainStage` numbers here, run side by side.
constexpr int load_unit = -2;
constexpr int product_unit = -1;
constexpr int store_unit = sparse::stages;

/// A phase's cycles are charged to its lead: the first of its nodes of the highest kind here.
enum class Lead : std::uint8_t { none, transfer, drain, vector, product };

/// A read or a write of a view by one unit.
struct Use {
  View view;
  int unit;
  bool writes;
};

/// Fills one phase after another. It also holds the next one, where a product's sums are drained.
class Packer {
 public:
  std::vector<PhasePlan> pack(std::span<const Node> nodes) {
    for (std::size_t index = 0; index < nodes.size(); ++index) {
      while (!try_place(nodes[index], index)) {
        ++current_;
      }
    }
    plans_.resize(used_phases_);
    return std::move(plans_);
  }

 private:
  bool try_place(const Node& node, std::size_t index) {
    plans_.resize(current_ + 2);
    uses_.resize(current_ + 2);
    leads_.resize(current_ + 2);
    switch (node.op) {
      case Op::load:
        return try_transfer(node, index, load_unit, plans_[current_].loads);
      case Op::store:
        return try_transfer(node, index, store_unit, plans_[current_].stores);
      case Op::product:
        return try_product(node, index);
      case Op::activate:
        return try_stage(node, index, ChainStage::activation);
      case Op::multiply:
        return (node.inputs.size() == 2 && try_stage(node, index, ChainStage::elem_mul0)) ||
               try_stage(node, index, ChainStage::elem_mul1);
      default:
        return try_stage(node, index, ChainStage::adder_tree);
    }
  }

  bool try_transfer(const Node& node, std::size_t index, int unit, std::vector<std::size_t>& list) {
    if (!claim(node, unit)) {
      return false;
    }
    list.push_back(index);
    offer_lead(current_, index, Lead::transfer);
    return true;
  }

  bool try_product(const Node& node, std::size_t index) {
    if (plans_[current_].product || !claim(node, product_unit)) {
      return false;
    }
    plans_[current_].product = index;
    plans_[current_ + 1].vector[ChainStage::assemble] = {index, 0};
    uses_[current_ + 1].push_back({node.result, ChainStage::assemble, true});
    offer_lead(current_, index, Lead::product);
    offer_lead(current_ + 1, index, Lead::drain);
    return true;
  }

  bool try_stage(const Node& node, std::size_t index, ChainStage stage) {
    auto& slot = plans_[current_].vector[stage];
    const auto follows = slot ? std::nullopt : claim(node, stage);
    if (follows) {
      slot = {index, *follows};
      offer_lead(current_, index, Lead::vector);
    }
    return follows.has_value();
  }

  /// Records the node's uses in the current phase if they keep the order of all earlier ones, and
  /// returns the stages that it must follow.
  std::optional<std::uint32_t> claim(const Node& node, int unit) {
    std::vector<Use> wanted;
    wanted.reserve(node.inputs.size() + 1);
    for (std::size_t input = 0; input < node.inputs.size(); ++input) {
      wanted.push_back({node.input(input), unit, false});
    }
    if (unit != product_unit && unit != store_unit) {
      wanted.push_back({node.result, unit, true});
    }
    std::uint32_t follows = 0;
    for (const Use& use : wanted) {
      const auto clashes = [&](const Use& other) {
        return (use.writes || other.writes) && use.view.overlaps(other.view);
      };
      if (std::ranges::any_of(uses_[current_ + 1], clashes)) {
        return std::nullopt;
      }
      for (const Use& earlier : uses_[current_]) {
        if (!clashes(earlier) || earlier.unit == load_unit || unit == store_unit) {
          continue;
        }
        if (earlier.unit < 0 || earlier.unit >= unit || earlier.view != use.view) {
          return std::nullopt;
        }
        follows |= 1U << static_cast<unsigned>(earlier.unit);
      }
    }
    uses_[current_].insert(uses_[current_].end(), wanted.begin(), wanted.end());
    return follows;
  }

  void offer_lead(std::size_t phase, std::size_t index, Lead kind) {
    if (kind > leads_[phase]) {
      plans_[phase].lead = index;
      leads_[phase] = kind;
    }
    used_phases_ = std::max(used_phases_, phase + 1);
  }

  std::vector<PhasePlan> plans_;
  std::vector<std::vector<Use>> uses_;
  std::vector<Lead> leads_;
  std::size_t current_ = 0;
  std::size_t used_phases_ = 0;
};

}  // namespace

std::vector<PhasePlan> schedule(std::span<const Node> nodes) { return Packer().pack(nodes); }

}  // namespace esesim

#include "sparse/nonzero_detect.hpp"

namespace esesim::sparse {

NonzeroDetect::NonzeroDetect(const sc_core::sc_module_name& name, const Clock& clock,
                             const Params& params)
    : CommandedUnit(name, clock) {
  for (unsigned reach = 4; reach < params.pes; reach *= 4) {
    ++levels_;
  }
}

bool NonzeroDetect::begin(const Command& command) {
  climbed_ = 0;
  found_ = find_from(command.product(), 0);
  return command.product().rows > 0;
}

Activity NonzeroDetect::step(const Command& command) {
  if (climbed_ + 1 < levels_) {
    ++climbed_;
    return Activity::worked;
  }
  if (nonzeros->full()) {
    return Activity::stalled;
  }
  const std::uint32_t column = found_;
  if (column != Nonzero::none) {
    found_ = find_from(command.product(), column + 1);
  }
  nonzeros->push() = {column, found_ == Nonzero::none};
  return found_ == Nonzero::none ? Activity::done : Activity::worked;
}

std::uint32_t NonzeroDetect::find_from(const Product& product, std::uint32_t column) {
  while (column < product.columns && *vectors->at(product.source + column) == 0) {
    ++column;
  }
  return column < product.columns ? column : Nonzero::none;
}

}  // namespace esesim::sparse

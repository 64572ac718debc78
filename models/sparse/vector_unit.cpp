#include "sparse/vector_unit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace esesim::sparse {

VectorUnit::VectorUnit(const sc_core::sc_module_name& name, const Clock& clock, const Setup& setup,
                       const Slice& slice, Kind kind)
    : CommandedUnit(name, clock, slice.width),
      kind_(std::move(kind)),
      slice_(slice),
      values_(setup.values),
      counted_(kind_.lanes * slice.width) {
  spread_.fill(counted_);
}

bool VectorUnit::begin(const Command& command) {
  op_ = &command.phase->vector[kind_.stage];
  done_ = 0;
  if (op_->length == 0) {
    return false;
  }
  require(std::ranges::count(kind_.operations, op_->formula.operation) > 0,
          "the program gives a vector unit an operation that it does not have");
  kernel_ = element_kernel(op_->formula);
  const std::size_t live = slice_.live(command.streams);
  for (std::size_t lane = 0; lane < kind_.lanes; ++lane) {
    Value* flags = &counted_[lane * slice_.width];
    std::fill_n(std::fill_n(flags, live, 1), slice_.width - live, 0);
  }
  elements_ = {.tables = command.program->tables.data(), .counted = counted_.data()};
  return true;
}

Activity VectorUnit::step(const Command& command) {
  std::uint32_t end = std::min(op_->length, done_ + kind_.lanes);
  // Each turn takes the lowest bit that is left in the mask.
  for (std::uint32_t earlier = op_->stays_behind; earlier != 0; earlier &= earlier - 1) {
    end = std::min(end, vectors->progress(std::countr_zero(earlier), command.serial));
  }
  if (end == done_) {
    return Activity::stalled;
  }
  if (values_) {
    saturations_ += compute(command, done_, end - done_);
  }
  done_ = end;
  vectors->set_progress(kind_.stage, command.serial, end);
  valid_.fire(clock());
  if (end < op_->length) {
    return Activity::worked;
  }
  total_elements_ += end;
  finished->arrive();
  return Activity::done;
}

std::uint32_t VectorUnit::compute(const Command& command, std::uint32_t first,
                                  std::uint32_t count) {
  for (std::size_t term = 0; term < op_->formula.terms; ++term) {
    const OperandAddress& operand = op_->operands[term];
    if (operand.constant == 0) {
      elements_.terms[term] = vectors->at(operand.address + first);
    } else if (slice_.width == 1) {
      elements_.terms[term] = command.constants + operand.address + first;
    } else {
      for (std::size_t i = 0; i < count; ++i) {
        std::fill_n(&spread_[term][i * slice_.width], slice_.width,
                    command.constants[operand.address + first + i]);
      }
      elements_.terms[term] = spread_[term].data();
    }
  }
  return evaluate(first, count);
}

std::uint32_t VectorUnit::evaluate(std::uint32_t first, std::uint32_t count) {
  elements_.result = vectors->at(op_->result + first);
  elements_.count = count * slice_.width;
  return kernel_(op_->formula, elements_);
}

std::string VectorUnit::waiting_for() const {
  return busy() ? fmt::format("element {} from an earlier stage", done_) : "";
}

Probes VectorUnit::probes() const {
  const auto valid = [this] { return valid_.high(clock()); };
  return {
      unsigned_probe("valid", 1, valid).as(Probe::Role::main),
      unsigned_probe("elements", 32, [this] { return done_; }),
      signed_probe("result", 16,
                   [this, valid] { return valid() && values_ ? *elements_.result : 0; }),
  };
}

}  // namespace esesim::sparse

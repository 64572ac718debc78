#include "sparse/scheduler.hpp"

#include <algorithm>

namespace esesim::sparse {
namespace {

StreamBuffer::Plan phase_plan(const Program& program, const Setup& setup, const Extent& region,
                              Extent Phase::*part, std::uint64_t half_bytes) {
  if (setup.weights_resident() || region.bytes == 0) {
    return StreamBuffer::whole({region.start, region.bytes}, true);
  }
  const auto next = [cursor = Cursor(program), region, part]() mutable -> std::optional<Segment> {
    if (cursor.ended()) {
      return std::nullopt;
    }
    const Extent extent = cursor.phase().*part;
    cursor.advance();
    return Segment{region.start + extent.start, extent.bytes};
  };
  return {next, 2 * half_bytes};
}

/// The loads of a program, in order. A fenced load waits for the stores of all earlier loops.
class LoadWalk {
 public:
  LoadWalk(const Program& program, std::size_t channels, std::uint64_t writes_before)
      : program_(&program), cursor_(program), channels_(channels), stores_(writes_before) {}

  std::optional<Segment> operator()() {
    for (; !cursor_.ended(); cursor_.advance(), loaded_ = 0) {
      fence_ = cursor_.starts_loop() ? stores_ : fence_;
      const auto loads = program_->transfers_in(cursor_.phase().loads);
      if (loaded_ < loads.size()) {
        const Transfer& load = loads[loaded_++];
        return Segment{load.address(cursor_.round, cursor_.step), load.bytes(channels_),
                       load.fenced != 0 ? fence_ : 0};
      }
      stores_ += static_cast<std::uint64_t>(std::ranges::count(
          program_->transfers_in(cursor_.phase().stores), vector_port, &Transfer::port));
    }
    return std::nullopt;
  }

 private:
  const Program* program_;
  Cursor cursor_;
  std::size_t channels_;
  std::size_t loaded_ = 0;
  std::uint64_t stores_;
  std::uint64_t fence_ = 0;
};

}  // namespace

StreamBuffer::Plan weight_plan(const Program& program, const Setup& setup) {
  return phase_plan(program, setup, program.header.weights, &Phase::weights,
                    ceil_div(setup.params.buffer_entries * setup.params.entry_row_bits(), 8));
}

StreamBuffer::Plan pointer_plan(const Program& program, const Setup& setup) {
  return phase_plan(program, setup, program.header.pointers, &Phase::pointers,
                    ceil_div(setup.params.buffer_pointers * setup.params.pointer_row_bits(), 8));
}

StreamBuffer::Plan constant_plan(const Program& program, const Setup& setup) {
  std::uint64_t half_bytes = 0;
  for (const Phase& phase : program.phases) {
    half_bytes = std::max(half_bytes, phase.constants.bytes);
  }
  return phase_plan(program, setup, program.header.constants, &Phase::constants, half_bytes);
}

StreamBuffer::Plan input_plan(const Program& program, const Setup& setup,
                              std::uint64_t writes_before) {
  std::uint64_t half_bytes = 0;
  for (const Phase& phase : program.phases) {
    std::uint64_t bytes = 0;
    for (const Transfer& load : program.transfers_in(phase.loads)) {
      bytes += round_up(load.bytes(setup.params.channels), setup.port.word_bytes());
    }
    half_bytes = std::max(half_bytes, bytes);
  }
  return {LoadWalk(program, setup.params.channels, writes_before), 2 * half_bytes,
          setup.vectors_resident()};
}

}  // namespace esesim::sparse

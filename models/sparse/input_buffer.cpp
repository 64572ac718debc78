#include "sparse/input_buffer.hpp"

#include "common/copy_rows.hpp"

namespace esesim::sparse {

InputBuffer::InputBuffer(const sc_core::sc_module_name& name, const Clock& clock,
                         const Setup& setup)
    : CommandedUnit(name, clock),
      channel_count_(setup.params.channels),
      word_bytes_(setup.port.word_bytes()) {}

bool InputBuffer::begin(const Command& order) {
  if (order.starts_round) {
    position_ = order.round == 0 ? 0 : position_;
    for (int module = 0; module < channels.size(); ++module) {
      channels[module]->clear(order.program->header.vector_elements);
    }
  }
  needed_ = position_;
  for (const Transfer& load : order.program->transfers_in(order.phase->loads)) {
    needed_ += round_up(load.bytes(channel_count_), word_bytes_);
  }
  return true;
}

Activity InputBuffer::step(const Command& order) {
  if (inputs->arrived() < needed_) {
    return Activity::stalled;
  }
  const std::size_t width = channel_count_ / static_cast<std::size_t>(channels.size());
  for (const Transfer& load : order.program->transfers_in(order.phase->loads)) {
    staging_.resize(load.length * channel_count_);
    inputs->copy(position_, std::as_writable_bytes(std::span(staging_)));
    position_ += round_up(load.bytes(channel_count_), word_bytes_);
    for (int module = 0; module < channels.size(); ++module) {
      copy_rows(&staging_[module * width], channel_count_, channels[module]->at(load.vector), width,
                load.length, width);
    }
  }
  inputs->release(0, position_);
  finished->arrive();
  return Activity::done;
}

}  // namespace esesim::sparse

#include "sparse/io_buffers.hpp"

#include <cstring>

#include "common/arrays.hpp"

namespace esesim::sparse {

InputBuffer::InputBuffer(const sc_core::sc_module_name& name, const Clock& clock,
                         const Setup& setup)
    : CommandedUnit(name, clock),
      channel_count_(setup.params.channels),
      word_bytes_(setup.port.word_bytes()) {}

bool InputBuffer::begin(const Command& command) {
  if (command.starts_round) {
    position_ = command.round == 0 ? 0 : position_;
    for (int module = 0; module < channels.size(); ++module) {
      channels[module]->clear(command.program->header.vector_elements);
    }
  }
  needed_ = position_;
  for (const Transfer& load : command.program->transfers_in(command.phase->loads)) {
    needed_ += round_up(load.bytes(channel_count_), word_bytes_);
  }
  return true;
}

Activity InputBuffer::step(const Command& command) {
  if (inputs->arrived() < needed_) {
    return Activity::stalled;
  }
  const std::size_t width = channel_count_ / static_cast<std::size_t>(channels.size());
  for (const Transfer& load : command.program->transfers_in(command.phase->loads)) {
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

OutputBuffer::OutputBuffer(const sc_core::sc_module_name& name, const Clock& clock,
                           const Setup& setup)
    : CommandedUnit(name, clock),
      channel_count_(setup.params.channels),
      instant_(setup.vectors_resident()) {}

bool OutputBuffer::begin(const Command& /*command*/) {
  stored_ = 0;
  return true;
}

Activity OutputBuffer::step(const Command& command) {
  const auto stores = command.program->transfers_in(command.phase->stores);
  const Transfer& store = stores[stored_];
  Fifo<Write>& queue = *writes[static_cast<int>(store.port)];
  if (queue.full()) {
    return Activity::stalled;
  }
  const std::size_t width = channel_count_ / static_cast<std::size_t>(channels.size());
  staging_.resize(store.length * channel_count_);
  for (int module = 0; module < channels.size(); ++module) {
    copy_rows(channels[module]->at(store.vector), width, &staging_[module * width], channel_count_,
              store.length, width);
  }
  Write& write = queue.push();
  write.address = store.address(command.round, command.step);
  write.bytes.resize(store.bytes(channel_count_));
  std::memcpy(write.bytes.data(), staging_.data(), write.bytes.size());
  write.instant = instant_;
  write.on_complete = nullptr;
  if (++stored_ < stores.size()) {
    return Activity::worked;
  }
  if (command.phase->ends_step != 0) {
    write.on_complete = [this, loop = command.loop, step = command.step] {
      step_writes_.note(loop, step == 0, clock().cycle());
    };
  }
  finished->arrive();
  return Activity::done;
}

}  // namespace esesim::sparse

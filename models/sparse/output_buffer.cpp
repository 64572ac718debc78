#include "sparse/output_buffer.hpp"

#include <cstring>

#include "common/copy_rows.hpp"

namespace esesim::sparse {

OutputBuffer::OutputBuffer(const sc_core::sc_module_name& name, const Clock& clock,
                           const Setup& setup)
    : CommandedUnit(name, clock),
      channel_count_(setup.params.channels),
      instant_(setup.vectors_resident()) {}

bool OutputBuffer::begin(const Command& /*order*/) {
  stored_ = 0;
  return true;
}

Activity OutputBuffer::step(const Command& order) {
  const auto stores = order.program->transfers_in(order.phase->stores);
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
  write.address = store.address(order.round, order.step);
  write.bytes.resize(store.bytes(channel_count_));
  std::memcpy(write.bytes.data(), staging_.data(), write.bytes.size());
  write.instant = instant_;
  write.on_complete = nullptr;
  if (++stored_ < stores.size()) {
    return Activity::worked;
  }
  if (order.phase->ends_step != 0) {
    write.on_complete = [this, loop = order.loop, step = order.step] {
      step_writes_.note(loop, step == 0, clock().cycle());
    };
  }
  finished->arrive();
  return Activity::done;
}

}  // namespace esesim::sparse

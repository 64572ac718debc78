#include "memory/ddr3_memory.hpp"

#include <boost/random/uniform_int_distribution.hpp>

#include "common/resolved_time.hpp"

namespace esesim {

Ddr3Memory::Ddr3Memory(const sc_core::sc_module_name& name, const Ddr3Params& params)
    : MemoryTarget(name, params.capacity_bytes()),
      controller_(params),
      tck_(resolved_time(controller_.timing().tck_ps, "DDR3's clock period").value()),
      jitter_(sc_core::sc_time(params.jitter_ns, sc_core::SC_NS).value()),
      random_(params.jitter_seed) {
  controller_.on_served = [this](std::uint32_t tag, DramClock end) { served(tag, end); };
}

void Ddr3Memory::watch_commands(std::function<void(const DramCommand&)> watcher) {
  if (origin_) {
    catch_up();
  }
  controller_.on_command = std::move(watcher);
  if (origin_) {
    set_alarm();
  }
}

Ddr3Counters Ddr3Memory::counters() {
  if (origin_) {
    catch_up();
  }
  return controller_.counters();
}

void Ddr3Memory::catch_up() {
  if (!origin_) {
    origin_ = now();
  }
  controller_.run_until((now() - *origin_) / tck_);
}

bool Ddr3Memory::has_room(const Payload& payload) const {
  return controller_.has_room(payload.is_write());
}

void Ddr3Memory::accept(const Transaction& transaction) {
  if (free_tags_.empty()) {
    free_tags_.push_back(static_cast<std::uint32_t>(in_flight_.size()));
    in_flight_.emplace_back();
  }
  const std::uint32_t tag = free_tags_.back();
  free_tags_.pop_back();
  in_flight_[tag] = {transaction, 0};

  const Payload& payload = *transaction.payload;
  const Address burst_bytes = timing().burst_bytes;
  const Address end = payload.get_address() + payload.get_data_length();
  for (Address address = payload.get_address() & ~(burst_bytes - 1); address < end;) {
    const Address stop = std::min(end, (address | (timing().row_bytes - 1)) + 1);
    controller_.enqueue(tag, payload.is_write(), address,
                        static_cast<unsigned>(ceil_div(stop - address, burst_bytes)));
    ++in_flight_[tag].rows_left;
    address = stop;
  }
}

void Ddr3Memory::served(std::uint32_t tag, DramClock end) {
  if (--in_flight_[tag].rows_left > 0) {
    return;
  }
  using Uniform = boost::random::uniform_int_distribution<std::uint64_t>;
  const std::uint64_t late = jitter_ == 0 ? 0 : Uniform(0, jitter_)(random_);
  respond_at(in_flight_[tag].transaction, origin_.value_or(0) + end * tck_ + late);
  free_tags_.push_back(tag);
}

std::uint64_t Ddr3Memory::next_deadline(bool refusing) const {
  const bool every_command = refusing || controller_.on_command;
  if (!origin_ || (controller_.idle() && !controller_.on_command)) {
    return never;
  }
  return *origin_ +
         tck_ * (every_command ? controller_.next_command_clock() : controller_.earliest_end());
}

}  // namespace esesim

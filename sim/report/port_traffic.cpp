#include "report/port_traffic.hpp"

#include <algorithm>

#include "netlist/board.hpp"

namespace esesim {
namespace {

constexpr std::size_t most_recent_samples = 32768;
constexpr std::size_t most_whole_samples = 16384;

/// Reads the ports' counters half way between two edges, where no unit is running.
class PortWatcher : public sc_core::sc_module, public Observer {
 public:
  PortWatcher(const sc_core::sc_module_name& name, const Accelerator& accelerator,
              PortTraffic& traffic)
      : sc_module(name), accelerator_(accelerator), traffic_(traffic) {
    note(0);
    SC_METHOD(wake);
    sensitive << accelerator.clock().edge();
    dont_initialize();
  }

  void finish() override { note(accelerator_.clock().cycle() + 1); }

 private:
  SC_HAS_PROCESS(PortWatcher);
  void wake() {
    const Clock& clock = accelerator_.clock();
    if (!std::exchange(between_edges_, true)) {
      next_trigger(clock.period() * (PortTraffic::interval - 0.5));
    } else if (clock.running()) {
      note(clock.cycle() + 1);
      next_trigger(clock.period() * PortTraffic::interval);
    } else {
      between_edges_ = false;
    }
  }

  void note(Cycle cycles_done) {
    counts_.clear();
    for (std::size_t port = 0; port < accelerator_.ports(); ++port) {
      counts_.push_back(accelerator_.port_counters(port).read_words);
      counts_.push_back(accelerator_.port_counters(port).written_words);
    }
    traffic_.note(cycles_done, counts_);
  }

  const Accelerator& accelerator_;
  PortTraffic& traffic_;
  PortTraffic::Counts counts_;
  bool between_edges_ = false;
};

}  // namespace

void PortTraffic::note(Cycle cycle, const Counts& counts) {
  if (recent_.size() == most_recent_samples) {
    recent_.pop_front();
  }
  recent_.push_back({cycle, counts});
  if (!whole_.empty() && cycle < whole_.back().cycle + whole_interval_) {
    return;
  }
  if (whole_.size() == most_whole_samples) {
    for (std::size_t kept = 1; kept < most_whole_samples / 2; ++kept) {
      whole_[kept] = std::move(whole_[2 * kept]);
    }
    whole_.resize(most_whole_samples / 2);
    whole_interval_ *= 2;
  }
  whole_.push_back(recent_.back());
}

std::vector<double> PortTraffic::rates(Cycle from, Cycle to) const {
  std::vector<double> rates(recent_.empty() ? 0 : recent_.back().counts.size());
  for (std::size_t index = 0; index < rates.size(); ++index) {
    rates[index] = (count_at(to, index) - count_at(from, index)) / static_cast<double>(to - from);
  }
  return rates;
}

/// On a straight line between the samples on either side.
double PortTraffic::count_at(Cycle cycle, std::size_t index) const {
  const std::deque<Sample>& samples = cycle >= recent_.front().cycle ? recent_ : whole_;
  const auto next = std::ranges::upper_bound(samples, cycle, {}, &Sample::cycle);
  const Sample& before = *std::prev(next);
  if (next == samples.end()) {
    return static_cast<double>(before.counts[index]);
  }
  const double share =
      static_cast<double>(cycle - before.cycle) / static_cast<double>(next->cycle - before.cycle);
  return static_cast<double>(before.counts[index]) +
         share * static_cast<double>(next->counts[index] - before.counts[index]);
}

std::unique_ptr<Observer> watch_ports(Board& board, PortTraffic& traffic) {
  return std::make_unique<PortWatcher>("port_watcher", board.accelerator(), traffic);
}

}  // namespace esesim

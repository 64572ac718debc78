#include "report/html/count_history.hpp"

#include <algorithm>

namespace esesim {

void CountHistory::note(Cycle cycle, const Counts& counts) {
  constexpr std::size_t max_recent_counts = std::size_t{1} << 17U;
  constexpr std::size_t max_whole_samples = 8192;
  if (recent_.size() * counts.size() >= max_recent_counts) {
    recent_.pop_front();
  }
  recent_.push_back({cycle, counts});
  if (!whole_.empty() && cycle < whole_.back().cycle + whole_interval_) {
    return;
  }
  if (whole_.size() == max_whole_samples) {
    for (std::size_t kept = 1; kept < max_whole_samples / 2; ++kept) {
      whole_[kept] = std::move(whole_[2 * kept]);
    }
    whole_.resize(max_whole_samples / 2);
    whole_interval_ *= 2;
  }
  whole_.push_back(recent_.back());
}

std::vector<double> CountHistory::rates(Cycle from, Cycle to) const {
  std::vector<double> rates(recent_.empty() ? 0 : recent_.back().counts.size());
  for (std::size_t index = 0; index < rates.size(); ++index) {
    rates[index] = (count_at(to, index) - count_at(from, index)) / static_cast<double>(to - from);
  }
  return rates;
}

/// On a straight line between the samples on either side.
double CountHistory::count_at(Cycle cycle, std::size_t index) const {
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

}  // namespace esesim

#include "common/statistics.hpp"

#include <algorithm>
#include <numeric>

namespace esesim {

std::uint64_t Statistic::total() const {
  return std::accumulate(values.begin(), values.end(), std::uint64_t{0});
}

const Statistic& Statistics::find(std::string_view name) const {
  const auto found = std::ranges::find(all_, name, &Statistic::name);
  if (found == all_.end()) {
    throw SimulationFault("no unit declares the statistic " + std::string(name));
  }
  return *found;
}

std::uint64_t Statistics::at(std::string_view name, std::size_t index) const {
  const std::span<const std::uint64_t> values = list(name);
  return index < values.size() ? values[index] : 0;
}

double Statistics::mean_interval(const std::string& name, std::size_t index) const {
  const auto count = static_cast<double>(at(name + "_count", index));
  return count > 0 ? static_cast<double>(at(name + "_cycles", index)) / count : 0;
}

void Statistics::merge(Statistic part, Merge rule, std::size_t copies) {
  for (std::uint64_t& value : part.values) {
    value *= rule == Merge::all_copies ? copies : 1;
  }
  const auto whole = std::ranges::find(all_, part.name, &Statistic::name);
  if (whole == all_.end()) {
    all_.push_back(std::move(part));
  } else if (rule != Merge::first) {
    whole->values.resize(std::max(whole->values.size(), part.values.size()));
    for (std::size_t i = 0; i < part.values.size(); ++i) {
      std::uint64_t& value = whole->values[i];
      value = rule == Merge::maximum ? std::max(value, part.values[i]) : value + part.values[i];
    }
  }
}

void Counting::merge_into(Statistics& statistics) const {
  for (const auto& [read, rule] : counters_) {
    statistics.merge(read(), rule, copies_);
  }
}

Counter::Counter(Counting& owner, const std::string& name, const char* unit, Merge rule) {
  owner.declare([=, this] { return Statistic{name, unit, {count_}}; }, rule);
}

CounterList::CounterList(Counting& owner, const std::string& name, const char* unit, Merge rule) {
  owner.declare([=, this] { return Statistic{name, unit, counts_}; }, rule);
}

void Intervals::note(std::size_t index, bool starts_series, Cycle now) {
  last_event_.resize(std::max(last_event_.size(), index + 1));
  if (!starts_series) {
    cycles_[index] += now - last_event_[index];
    ++count_[index];
  }
  last_event_[index] = now;
}

}  // namespace esesim

#include "workload/onnx/runs.hpp"

#include <algorithm>
#include <numeric>

namespace esesim::importer {

Runs::Runs(std::size_t source, std::size_t size) {
  append({static_cast<std::uint32_t>(source), 0, static_cast<std::uint32_t>(size)});
}

void Runs::append(const Run& run) {
  if (run.count == 0) {
    return;
  }
  if (!runs_.empty() && runs_.back().source == run.source &&
      runs_.back().offset + runs_.back().count == run.offset) {
    runs_.back().count += run.count;
    ends_.back() += run.count;
    return;
  }
  ends_.push_back(static_cast<std::uint32_t>(size() + run.count));
  runs_.push_back(run);
}

void Runs::append(const Runs& other, std::size_t first, std::size_t count) {
  const std::vector<std::uint32_t>& ends = other.ends_;
  auto index = static_cast<std::size_t>(std::ranges::upper_bound(ends, first) - ends.begin());
  for (const std::size_t end = first + count; first < end; ++index) {
    const Run& run = other.runs_.at(index);
    const auto left = static_cast<std::uint32_t>(ends[index] - first);
    const std::uint32_t taken = std::min(left, static_cast<std::uint32_t>(end - first));
    append({run.source, run.offset + run.count - left, taken});
    first += taken;
  }
}

Runs Runs::slice(std::size_t first, std::size_t count) const {
  Runs part;
  part.append(*this, first, count);
  return part;
}

Runs Runs::ordered(const std::vector<std::uint32_t>& order) const {
  if (order.empty()) {
    return *this;
  }
  Runs result;
  for (const std::uint32_t place : order) {
    result.append(*this, place, 1);
  }
  return result;
}

std::vector<std::uint32_t> Runs::source_order() const {
  std::vector<std::uint32_t> sorted(runs_.size());
  std::iota(sorted.begin(), sorted.end(), 0);
  std::ranges::stable_sort(sorted, {}, [&](std::uint32_t index) { return runs_[index]; });
  Runs joined;
  for (const std::uint32_t index : sorted) {
    joined.append(runs_[index]);
  }
  if (joined.runs_.size() >= runs_.size()) {
    return {};
  }
  std::vector<std::uint32_t> order;
  order.reserve(size());
  for (const std::uint32_t index : sorted) {
    for (std::uint32_t place = ends_[index] - runs_[index].count; place < ends_[index]; ++place) {
      order.push_back(place);
    }
  }
  return order;
}

std::vector<std::uint32_t> inverse(const std::vector<std::uint32_t>& order) {
  std::vector<std::uint32_t> places(order.size());
  for (std::uint32_t place = 0; place < order.size(); ++place) {
    places[order[place]] = place;
  }
  return places;
}

}  // namespace esesim::importer

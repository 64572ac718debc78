#pragma once

#include <cstdint>
#include <vector>

namespace esesim::importer {

/// Consecutive elements of the vector that one operation computes.
struct Run {
  std::uint32_t source = 0;  ///< the operation
  std::uint32_t offset = 0;
  std::uint32_t count = 0;

  auto operator<=>(const Run&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// Where each element of a tensor comes from. Reshaping, slicing and joining only change this list.
class Runs {
 public:
  Runs() = default;
  /// The first `size` elements of an operation's vector.
  Runs(std::size_t source, std::size_t size);

  void append(const Run& run);
  void append(const Runs& other, std::size_t first, std::size_t count);

  [[nodiscard]] std::size_t size() const { return ends_.empty() ? 0 : ends_.back(); }
  [[nodiscard]] const std::vector<Run>& list() const { return runs_; }
  [[nodiscard]] Runs slice(std::size_t first, std::size_t count) const;
  /// Element `order[i]` at each place i. An empty order changes nothing.
  [[nodiscard]] Runs ordered(const std::vector<std::uint32_t>& order) const;
  /// The order that puts elements as their sources hold them; empty if it would join no runs.
  [[nodiscard]] std::vector<std::uint32_t> source_order() const;

  bool operator==(const Runs&) const = default;

 private:
  std::vector<Run> runs_;
  std::vector<std::uint32_t> ends_;
};

/// The order that undoes `order`.
std::vector<std::uint32_t> inverse(const std::vector<std::uint32_t>& order);

}  // namespace esesim::importer

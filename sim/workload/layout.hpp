#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/array.hpp"

/// The shapes of users' arrays and of a model's tensors. A shape is given for one stream and one
/// step, and marks say where the other streams and steps lie. Nothing here thus grows with their
/// numbers.
namespace esesim {

enum Role : std::uint8_t { stream_role, step_role };

/// The numbers of streams and of steps, where they are known.
using Counts = std::array<std::optional<std::size_t>, 2>;

/// A whole number, times powers of the numbers of streams and steps where those are free.
struct Integer {
  std::int64_t value = 0;
  std::array<int, 2> powers = {};

  [[nodiscard]] bool free() const { return powers != std::array<int, 2>{}; }
  bool operator==(const Integer&) const = default;
};

/// Both refuse what they cannot give exactly.
Integer operator*(const Integer& a, const Integer& b);
Integer operator/(const Integer& a, const Integer& b);

struct Mark {
  Role role = stream_role;
  std::size_t axis = 0;
  std::size_t inner = 1;  ///< how many places of the axis lie within one stream or step

  bool operator==(const Mark&) const = default;
};

struct Layout {
  Shape shape;                   ///< for one stream and one step
  std::vector<Mark> marks = {};  ///< outermost first, and at most one for each role

  [[nodiscard]] std::size_t rank() const { return shape.size(); }
  [[nodiscard]] std::size_t size() const { return element_count(shape); }
  /// Of the axes from `first` on.
  [[nodiscard]] std::size_t size_from(std::size_t first) const;
  [[nodiscard]] std::vector<std::size_t> strides() const;
  /// The elements that lie within a mark.
  [[nodiscard]] std::size_t within(const Mark& mark) const;

  [[nodiscard]] const Mark* find(Role role) const;
  [[nodiscard]] std::vector<Mark> marks_on(std::size_t axis) const;
  /// Whether the axis counts streams or steps, and nothing else.
  [[nodiscard]] bool counts_only(std::size_t axis, Role role) const;

  [[nodiscard]] std::vector<Integer> extents(const Counts& counts) const;
  /// The graph's own shape. Every count that has a mark must be known.
  [[nodiscard]] Shape whole_shape(const Counts& counts) const;
  /// As "[batch, 25, 10]".
  [[nodiscard]] std::string text(const Counts& counts) const;

  bool operator==(const Layout&) const = default;
};

inline constexpr std::size_t most_axes = 16;

/// "batch" or "time".
std::string role_name(Role role);

/// The same elements under other extents. Refuses those that would split streams or steps.
Layout reshaped(const Layout& layout, const std::vector<Integer>& extents, const Counts& counts);
/// For a new tensor, in which each free count becomes a mark.
Layout layout_of(const std::vector<Integer>& extents);
/// Refuses a role that is marked twice, and too many axes.
void check_layout(const Layout& layout);

}  // namespace esesim

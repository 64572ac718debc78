#pragma once

#include <algorithm>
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

/// What an axis can count. The values index `Counts`.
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

/// These refuse what they cannot give exactly.
Integer operator*(const Integer& a, const Integer& b);
Integer operator/(const Integer& a, const Integer& b);
Integer product_of(std::span<const Integer> factors);

/// Says that an axis also counts the streams or the steps. In [batch x 3, 8], for example, the
/// shape is {3, 8} and the mark is {stream_role, 0, 3}.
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
  /// The number of elements in the axes from `first` on.
  [[nodiscard]] std::size_t size_from(std::size_t first) const;
  [[nodiscard]] std::vector<std::size_t> strides() const;
  /// The number of elements between one of a mark's streams or steps and the next.
  [[nodiscard]] std::size_t within(const Mark& mark) const;

  [[nodiscard]] bool has(Role role) const {
    return std::ranges::count(marks, role, &Mark::role) > 0;
  }
  [[nodiscard]] std::vector<Mark> marks_on(std::size_t axis) const;
  /// Whether the axis counts streams or steps, and nothing else.
  [[nodiscard]] bool counts_only(std::size_t axis, Role role) const;

  [[nodiscard]] std::vector<Integer> extents(const Counts& counts) const;
  /// The shape with all streams and steps in it. A count that is not known is taken as 1.
  [[nodiscard]] Shape whole_shape(const Counts& counts) const;
  /// The shape as messages show it: "[batch, 25, 10]".
  [[nodiscard]] std::string text(const Counts& counts) const;

  /// Adds an axis of extent 1. If it has a `role`, its mark becomes the outermost.
  void insert_axis(std::size_t axis, std::optional<Role> role = std::nullopt);

  bool operator==(const Layout&) const = default;
};

inline constexpr std::size_t max_axes = 16;

/// "batch" or "time".
std::string role_name(Role role);

/// The same elements under other extents. Refuses those that would split streams or steps.
Layout reshaped(const Layout& layout, const std::vector<Integer>& extents, const Counts& counts);
/// The layout of a new tensor. Each free count among its extents becomes a mark.
Layout layout_of(const std::vector<Integer>& extents);
/// Refuses a role that is marked twice, and too many axes.
void check_layout(const Layout& layout);

}  // namespace esesim

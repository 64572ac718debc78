#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace esesim {

/// Replaces a row by a result, which is as long as the row or is one number.
using RowFunction = std::function<void(std::vector<float>& row)>;

/// Work that no engine can do, which the host does in float between the accelerator's stages.
struct HostOperator {
  using Operands = std::vector<std::vector<float>>;

  /// Gives the result for one stream, from one step of each operand.
  std::function<std::vector<float>(const Operands&)> compute;
  /// Each operand has all the steps instead, end to end. So has the result, if its tensor is timed.
  bool over_time = false;
  bool only_moves = false;  ///< it does no arithmetic, so reports do not list it

  // With either of these, work over time need not have all of a stream in memory.
  /// A step's result depends on no step that is further away than this.
  std::optional<std::size_t> reach = std::nullopt;
  /// All that it does is `apply_to_rows` with this function and width.
  RowFunction row = nullptr;
  std::size_t row_width = 0;
};

/// Applies `function` to each run of `width` elements, in some steps of `size` elements. A row has
/// those elements of every step.
std::vector<float> apply_to_rows(const RowFunction& function, const std::vector<float>& values,
                                 std::size_t size, std::size_t width);

/// `apply_to_rows` as an operator, on one step at a time or `over_time`.
HostOperator row_operator(RowFunction function, std::size_t size, std::size_t width,
                          bool over_time);

// The row functions that ONNX and layer lists share.
RowFunction softmax_of_row(bool logarithm);
/// Gives a row a mean of 0 if it `centres`, and then a mean square of 1.
RowFunction normalised_row(float epsilon, bool centres);
/// The place of the largest number or the least; of several that are equal, the first or the last.
RowFunction place_in_row(bool largest, bool last);

/// A row as one number: a sum, a product or an extreme of some function of its elements.
struct Reduction {
  const char* onnx_type;
  double (*of)(std::span<const float> row);
};
std::span<const Reduction> reductions();
RowFunction reduced_row(std::string_view onnx_type);

/// `count` products of a [`rows`, `inner`] matrix and an [`inner`, `columns`] one.
HostOperator matrix_products(std::size_t count, std::size_t rows, std::size_t inner,
                             std::size_t columns);

}  // namespace esesim

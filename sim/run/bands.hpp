#pragma once

#include <functional>

#include "graph/host_operator.hpp"
#include "support/paged_array.hpp"

namespace esesim {

/// Work on rows that run across time, such as a mean of each feature. Values come and go a few
/// steps at a time, but a row needs a few elements of every step. So they are kept in bands of a
/// few rows, as [band][step][element], and only one band is in memory at once.
class Bands {
 public:
  /// A step has `size` elements, of which each run of `row_width` belongs to one row.
  Bands(std::size_t steps, std::size_t size, std::size_t row_width);

  // These two move all the values, `count` steps at a time, as [step][element].
  void fill(const std::function<std::vector<float>(std::size_t step, std::size_t count)>& source);
  void drain(
      const std::function<void(std::size_t step, std::size_t count, std::vector<float>)>& sink);

  /// The number that `function` makes of each row.
  std::vector<float> reduce(const RowFunction& function);
  /// Replaces each row by what `function` makes of it.
  void transform(const RowFunction& function);

 private:
  /// Calls `visit` with the first element of each band, and the elements that it has of a step.
  template <class Visit>
  void each_band(const Visit& visit) const;
  std::vector<float> applied(const RowFunction& function, std::size_t first, std::size_t width);

  std::size_t steps_;
  std::size_t size_;
  std::size_t row_width_;
  std::size_t band_width_;     ///< the elements of a step in each band but the last
  std::size_t steps_at_once_;  ///< in `fill` and `drain`
  PagedArray<float> values_;
};

}  // namespace esesim

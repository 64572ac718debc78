#include "study/sweep/pareto.hpp"

#include <algorithm>
#include <numeric>

namespace esesim {

std::vector<bool> pareto_front(const std::vector<std::vector<double>>& points) {
  std::vector<std::size_t> order(points.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](std::size_t a, std::size_t b) { return points[a] < points[b]; });
  // In this order a point can be beaten only by an earlier one, and then by one on the front.
  std::vector<bool> on_front(points.size());
  std::vector<std::vector<double>> front;
  for (const std::size_t index : order) {
    const std::vector<double>& point = points[index];
    const bool repeats = !front.empty() && front.back() == point;
    on_front[index] = repeats || std::ranges::none_of(front, [&](const std::vector<double>& other) {
                        return std::ranges::equal(other, point, std::less_equal());
                      });
    if (on_front[index] && !repeats) {
      front.push_back(point);
    }
  }
  return on_front;
}

}  // namespace esesim

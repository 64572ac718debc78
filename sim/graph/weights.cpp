#include "graph/weights.hpp"

#include <array>
#include <cmath>
#include <functional>
#include <numeric>

#include "support/error.hpp"

namespace esesim {
namespace {

template <class Combine>
std::vector<float> combined_lists(const std::vector<float>& a, const std::vector<float>& b,
                                  const Combine& combine) {
  if (a.empty() || b.empty()) {
    return a.empty() ? b : a;
  }
  std::vector<float> result = stretched(a, std::lcm(a.size(), b.size()));
  std::ranges::transform(result, stretched(b, result.size()), result.begin(), combine);
  return result;
}

}  // namespace

Affine Affine::normalising(std::span<const float> mean, std::span<const float> variance,
                           double epsilon, Affine learned) {
  for (std::size_t channel = 0; channel < mean.size(); ++channel) {
    const double factor = learned.scale[channel] / std::sqrt(variance[channel] + epsilon);
    learned.scale[channel] = static_cast<float>(factor);
    learned.shift[channel] = static_cast<float>(learned.shift[channel] - mean[channel] * factor);
  }
  return learned;
}

Affine Affine::then(const Affine& next) const {
  const std::vector<float> scaled_shift =
      shift.empty() ? shift : combined_lists(shift, next.scale, std::multiplies());
  return {combined_lists(scale, next.scale, std::multiplies()),
          combined_lists(scaled_shift, next.shift, std::plus())};
}

std::optional<Affine> Affine::in_parts(std::size_t parts) const {
  Affine result;
  for (const auto list : {&Affine::scale, &Affine::shift}) {
    const std::vector<float> fine = stretched(this->*list, std::lcm((this->*list).size(), parts));
    for (std::size_t first = 0; first < fine.size(); first += fine.size() / parts) {
      const auto part = std::span(fine).subspan(first, fine.size() / parts);
      if (std::ranges::adjacent_find(part, std::not_equal_to()) != part.end()) {
        return std::nullopt;
      }
      (result.*list).push_back(part[0]);
    }
  }
  return result;
}

std::vector<float> stretched(const std::vector<float>& values, std::size_t size) {
  std::vector<float> result;
  for (const float value : values) {
    result.insert(result.end(), size / values.size(), value);
  }
  return result;
}

void require_finite_numbers(std::span<const float> values) {
  if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) {
    refuse("its constants hold a NaN or an infinity");
  }
}

std::string_view Cell::gate_letters() const {
  return std::array{"ifco", "rzn", "h"}.at(static_cast<std::size_t>(type));
}

}  // namespace esesim

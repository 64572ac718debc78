#include "run/bands.hpp"

#include <algorithm>
#include <utility>

#include "common/types.hpp"
#include "graph/chunks.hpp"

namespace esesim {

Bands::Bands(std::size_t steps, std::size_t size, std::size_t row_width)
    : steps_(steps),
      size_(size),
      row_width_(row_width),
      band_width_(ceil_div(chunk_values, steps * row_width) * row_width),
      steps_at_once_(ceil_div(chunk_values, size)),
      values_(steps, size) {}

template <class Visit>
void Bands::each_band(const Visit& visit) const {
  for (std::size_t first = 0; first < size_; first += band_width_) {
    visit(first, std::min(band_width_, size_ - first));
  }
}

void Bands::fill(
    const std::function<std::vector<float>(std::size_t step, std::size_t count)>& source) {
  for (std::size_t step = 0; step < steps_; step += steps_at_once_) {
    const std::size_t count = std::min(steps_at_once_, steps_ - step);
    const std::vector<float> values = source(step, count);
    each_band([&](std::size_t first, std::size_t width) {
      std::vector<float> part(count * width);
      copy_streams(&values[first], size_, part.data(), width, count, width);
      values_.write(first * steps_ + step * width, part);
    });
  }
}

void Bands::drain(
    const std::function<void(std::size_t step, std::size_t count, std::vector<float>)>& sink) {
  for (std::size_t step = 0; step < steps_; step += steps_at_once_) {
    const std::size_t count = std::min(steps_at_once_, steps_ - step);
    std::vector<float> values(count * size_);
    each_band([&](std::size_t first, std::size_t width) {
      const std::vector<float> part = values_.read(first * steps_ + step * width, count * width);
      copy_streams(part.data(), width, &values[first], size_, count, width);
    });
    sink(step, count, std::move(values));
  }
}

std::vector<float> Bands::applied(const RowFunction& function, std::size_t first,
                                  std::size_t width) {
  return apply_to_rows(function, values_.read(first * steps_, steps_ * width), width, row_width_);
}

std::vector<float> Bands::reduce(const RowFunction& function) {
  std::vector<float> all;
  each_band([&](std::size_t first, std::size_t width) {
    const std::vector<float> some = applied(function, first, width);
    all.insert(all.end(), some.begin(), some.end());
  });
  return all;
}

void Bands::transform(const RowFunction& function) {
  each_band([&](std::size_t first, std::size_t width) {
    values_.write(first * steps_, applied(function, first, width));
  });
}

}  // namespace esesim

#include "run/stage_tensors.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "graph/operators.hpp"
#include "support/error.hpp"
#include "support/transformed.hpp"

namespace esesim {
namespace {

bool all_finite(std::span<const float> values) { return std::isfinite(largest_magnitude(values)); }

/// The stretch of one step of a tensor that holds all of an operand's views of it.
struct Stretch {
  std::size_t first = SIZE_MAX;
  std::size_t end = 0;
  std::vector<float> values = {};
};

}  // namespace

StageTensors::StageTensors(const Graph& flow, std::size_t streams, std::size_t steps)
    : flow_(flow),
      streams_(streams),
      steps_(steps),
      calls_(!flow.has_time_axis()),
      tensors_(flow.tensors.size()) {}

void StageTensors::create(std::size_t tensor, std::size_t steps) {
  tensors_[tensor] = {
      std::make_shared<PagedArray<float>>(file_, streams_ * steps, flow_.tensors[tensor].size()),
      steps};
}

void StageTensors::write(std::size_t tensor, const Chunk& chunk, std::span<const float> values) {
  Held& held = tensors_[tensor];
  const std::size_t size = flow_.tensors[tensor].size();
  const std::size_t each = chunk.steps * size;
  require(values.size() == chunk.streams * each, "a stage's result does not fit its tensor");
  for (std::size_t stream = 0; stream < chunk.streams; ++stream) {
    held.values->write(((chunk.first_stream + stream) * held.steps + chunk.first_step) * size,
                       values.subspan(stream * each, each));
  }
  held.finite = held.finite && all_finite(values);
}

std::vector<float> StageTensors::read(const Views& views, const Chunk& chunk) const {
  // A transposition has a view for each element, which would be slow to fetch one by one.
  std::map<std::size_t, Stretch> stretches;
  for (const View& view : views.list()) {
    if (!flow_.tensor_of(view).constant()) {
      Stretch& stretch = stretches[view.tensor];
      stretch.first = std::min<std::size_t>(stretch.first, view.offset);
      stretch.end = std::max(stretch.end, view.offset + view.size);
    }
  }
  for (auto& [tensor, stretch] : stretches) {
    stretch.values.resize(stretch.end - stretch.first);
  }
  const auto parts = transformed(views.list(), [&](const View& view) {
    const auto found = stretches.find(view.tensor);
    return found == stretches.end()
               ? std::span(flow_.tensor_of(view).values).subspan(view.offset, view.size)
               : std::span<const float>(found->second.values)
                     .subspan(view.offset - found->second.first, view.size);
  });

  std::vector<float> values(element_count({chunk.streams, chunk.steps, views.size()}));
  float* to = values.data();
  for (std::size_t row = 0; row < chunk.streams * chunk.steps; ++row) {
    const std::size_t stream = chunk.first_stream + row / chunk.steps;
    const std::size_t step = chunk.first_step + row % chunk.steps;
    for (auto& [tensor, stretch] : stretches) {
      const Held& held = tensors_[tensor];
      const std::size_t held_row = stream * held.steps + (held.steps > 1 ? step : 0);
      held.values->read(held_row * flow_.tensors[tensor].size() + stretch.first, stretch.values);
    }
    for (const std::span<const float> part : parts) {
      to = std::copy_n(part.data(), part.size(), to);
    }
  }
  return values;
}

std::optional<std::size_t> StageTensors::first_not_finite(std::span<const Views> operands) const {
  for (const Views& operand : operands) {
    for (const View& view : operand.list()) {
      if (!tensors_[view.tensor].finite) {
        return view.tensor;
      }
    }
  }
  return std::nullopt;
}

void StageTensors::require_finite(const Views& views, std::size_t steps) const {
  const std::optional<std::size_t> suspect = first_not_finite({&views, 1});
  if (!suspect) {
    return;
  }
  each_chunk(steps, views.size(), [&](const Chunk& chunk) {
    if (all_finite(read(views, chunk))) {
      return;
    }
    std::size_t first = *suspect;
    while (const auto earlier = first_not_finite(flow_.nodes[first].inputs)) {
      first = *earlier;
    }
    refuse("{} gives a value that is not finite with this input", flow_.nodes[first].origin);
  });
}

std::size_t StageTensors::steps_at_once(std::size_t size) {
  return std::max<std::size_t>(chunk_values / std::max<std::size_t>(size, 1), 1);
}

void StageTensors::each_chunk(std::size_t steps, std::size_t size,
                              const std::function<void(const Chunk&)>& visit) const {
  const std::size_t most = steps_at_once(size);
  const std::size_t streams = std::max<std::size_t>(most / steps, 1);
  for (std::size_t stream = 0; stream < streams_; stream += streams) {
    for (std::size_t step = 0; step < steps; step += most) {
      visit({streams_, steps, stream, std::min(streams, streams_ - stream), step,
             std::min(most, steps - step)});
    }
  }
}

}  // namespace esesim

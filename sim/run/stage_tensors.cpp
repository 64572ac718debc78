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

/// Where the elements of one view are, for each of some steps.
struct Source {
  const float* first = nullptr;
  std::size_t size = 0;
  std::size_t stride = 0;
};

/// Cuts a chunk whose rows have `size` values into parts that a cache holds, in order.
void each_small_part(const Chunk& chunk, std::size_t size,
                     const std::function<void(const Chunk&)>& visit) {
  const std::size_t streams = ceil_div(chunk_values / 8, std::max<std::size_t>(size, 1));
  const std::size_t steps = std::max<std::size_t>(streams / chunk.streams, 1);
  for (std::size_t step = 0; step < chunk.steps; step += steps) {
    for (std::size_t stream = 0; stream < chunk.streams; stream += streams) {
      visit({chunk.run_streams, chunk.run_steps, chunk.first_stream + stream,
             std::min(streams, chunk.streams - stream), chunk.first_step + step,
             std::min(steps, chunk.steps - step)});
    }
  }
}

}  // namespace

StageTensors::StageTensors(const Graph& flow, std::size_t streams, std::size_t steps)
    : flow_(flow),
      streams_(streams),
      steps_(steps),
      calls_(!flow.has_time_axis()),
      tensors_(flow.tensors.size()) {}

void StageTensors::create(std::size_t tensor, std::size_t steps) {
  tensors_[tensor] = {
      std::make_shared<PagedArray<float>>(streams_ * steps, flow_.tensors[tensor].size()), steps};
}

template <class Visit>
void StageTensors::each_run(const Held& held, const Chunk& chunk, const Visit& visit) const {
  const bool repeats = held.steps == 1;
  const std::size_t steps = chunk.streams == streams_ && !repeats ? chunk.steps : 1;
  for (std::size_t step = 0; step < chunk.steps; step += steps) {
    visit((repeats ? 0 : chunk.first_step + step) * streams_ + chunk.first_stream,
          step * chunk.streams, steps * chunk.streams);
  }
}

void StageTensors::write(std::size_t tensor, const Chunk& chunk, std::span<const float> values) {
  Held& held = tensors_[tensor];
  const std::size_t size = flow_.tensors[tensor].size();
  require(values.size() == chunk.streams * chunk.steps * size,
          "a stage's result does not fit its tensor");
  each_run(held, chunk, [&](std::size_t held_row, std::size_t row, std::size_t rows) {
    held.values->write(held_row * size, values.subspan(row * size, rows * size));
  });
  held.finite = held.finite && all_finite(values);
}

std::vector<float> StageTensors::fetch(const View& view, const Chunk& chunk) const {
  const Held& held = tensors_[view.tensor];
  const std::size_t size = flow_.tensor_of(view).size();
  std::vector<float> values(element_count({chunk.streams, chunk.steps, view.size}));
  each_run(held, chunk, [&](std::size_t held_row, std::size_t row, std::size_t rows) {
    const std::size_t together = view.size == size ? rows : 1;
    for (std::size_t done = 0; done < rows; done += together) {
      held.values->read((held_row + done) * size + view.offset,
                        std::span(values).subspan((row + done) * view.size, together * view.size));
    }
  });
  return values;
}

std::vector<float> StageTensors::read(const Views& views, const Chunk& chunk) const {
  if (views.list().size() == 1 && !flow_.tensor_of(views.list()[0]).constant()) {
    return fetch(views.list()[0], chunk);
  }
  // A transposition has a view for each element, which would be slow to fetch one by one. So one
  // view of each tensor is fetched, which is the hull of them all.
  std::map<std::size_t, View> hulls;
  for (const View& view : views.list()) {
    if (!flow_.tensor_of(view).constant()) {
      View& hull = hulls.try_emplace(view.tensor, view).first->second;
      const std::size_t first = std::min(hull.offset, view.offset);
      hull = {view.tensor, first,
              std::max(hull.offset + hull.size, view.offset + view.size) - first};
    }
  }
  std::size_t covered = 0;
  for (const auto& [tensor, hull] : hulls) {
    covered += hull.size;
  }
  std::vector<float> values(element_count({chunk.streams, chunk.steps, views.size()}));
  float* to = values.data();
  each_small_part(chunk, covered, [&](const Chunk& part) {
    std::map<std::size_t, std::vector<float>> fetched;
    for (const auto& [tensor, hull] : hulls) {
      fetched[tensor] = fetch(hull, part);
    }
    const auto sources = transformed(views.list(), [&](const View& view) {
      const auto hull = hulls.find(view.tensor);
      return hull == hulls.end() ? Source{&flow_.tensor_of(view).values[view.offset], view.size, 0}
                                 : Source{&fetched[view.tensor][view.offset - hull->second.offset],
                                          view.size, hull->second.size};
    });
    for (std::size_t row = 0; row < part.streams * part.steps; ++row) {
      for (const auto& [first, size, stride] : sources) {
        if (size == 1) {  // A call to copy one value would take longer.
          *to++ = first[row * stride];
        } else {
          to = std::copy_n(first + row * stride, size, to);
        }
      }
    }
  });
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
  cover(steps, views.size(), [&](const Chunk& chunk) {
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

void StageTensors::cover(std::size_t steps, std::size_t size,
                         const std::function<void(const Chunk&)>& visit) const {
  each_small_part({streams_, steps}, size, visit);
}

}  // namespace esesim

#include "run/host_nodes.hpp"

#include <algorithm>

#include "graph/operators.hpp"
#include "support/transformed.hpp"

namespace esesim {
namespace {

class HostNode {
 public:
  HostNode(const Graph& flow, const Node& node, StageTensors& tensors)
      : flow_(flow),
        node_(node),
        tensors_(tensors),
        run_steps_(tensors.steps_if(true)),
        steps_(tensors.steps_if(flow.tensor_of(node.result).timed)) {}

  void compute() {
    tensors_.create(node_.result.tensor, steps_);
    const HostOperator* host = node_.host.get();
    if (node_.op == Op::as_steps) {
      each_stream([&](std::size_t stream) {
        put(of_stream(stream, 0, steps_), tensors_.read(node_.inputs[0], of_stream(stream, 0, 1)));
      });
    } else if (node_.op == Op::one_step || node_.op == Op::reverse) {
      by_chunks(&HostNode::moved_steps);
    } else if (host == nullptr) {
      by_chunks(&HostNode::elementwise);
    } else if (!host->over_time) {
      by_chunks(&HostNode::step_by_step);
    } else {
      each_stream(
          [&](std::size_t stream) { host->row ? rows_over_time(stream) : over_time(stream); });
    }
  }

 private:
  [[nodiscard]] Chunk of_stream(std::size_t stream, std::size_t step, std::size_t steps) const {
    return {tensors_.streams(), run_steps_, stream, 1, step, steps};
  }

  template <class Visit>
  void each_stream(const Visit& visit) const {
    for (std::size_t stream = 0; stream < tensors_.streams(); ++stream) {
      visit(stream);
    }
  }

  /// The values of one step of the operands and the result.
  [[nodiscard]] std::size_t values_of_a_step() const {
    std::size_t size = node_.result.size;
    for (const Views& operand : node_.inputs) {
      size += operand.size();
    }
    return size;
  }

  [[nodiscard]] HostOperator::Operands operands_in(const Chunk& chunk) const {
    return transformed(node_.inputs,
                       [&](const Views& operand) { return tensors_.read(operand, chunk); });
  }

  /// Applies the node's function to a chunk of its result, and stores that.
  void put(const Chunk& chunk, std::vector<float> values) {
    if (node_.function != Function::identity()) {
      apply_function(node_.function, values, values.data());
    }
    tensors_.write(node_.result.tensor, chunk, values);
  }

  void by_chunks(std::vector<float> (HostNode::*result_of)(const Chunk&) const) {
    tensors_.each_chunk(steps_, values_of_a_step(),
                        [&](const Chunk& chunk) { put(chunk, (this->*result_of)(chunk)); });
  }

  [[nodiscard]] std::vector<float> moved_steps(const Chunk& chunk) const {
    Chunk source = chunk;
    if (node_.op == Op::one_step) {
      source.first_step = node_.backward ? run_steps_ - 1 - node_.step : node_.step;
      return tensors_.read(node_.inputs[0], source);
    }
    source.first_step = steps_ - chunk.first_step - chunk.steps;
    std::vector<float> values = tensors_.read(node_.inputs[0], source);
    const std::size_t size = node_.result.size;
    for (std::size_t stream = 0; stream < chunk.streams; ++stream) {
      float* early = &values[stream * chunk.steps * size];
      for (float* late = early + (chunk.steps - 1) * size; early < late; late -= size) {
        early = std::swap_ranges(late, late + size, early);
      }
    }
    return values;
  }

  [[nodiscard]] std::vector<float> elementwise(const Chunk& chunk) const {
    HostOperator::Operands operands = operands_in(chunk);
    std::vector<float>& result = operands[0];
    if (const auto evaluate = operator_definition(node_.op).evaluate) {
      NodeValues<float> values{.result = result.data(), .streams = 1, .count = result.size()};
      std::ranges::transform(operands, values.inputs.begin(),
                             [](const std::vector<float>& operand) { return operand.data(); });
      evaluate(flow_, node_, values);
    }
    const auto apply = [&](const std::vector<float>& list, const auto& operation) {
      const std::vector<float> each = list.empty() ? list : stretched(list, node_.result.size);
      for (std::size_t first = 0; first < result.size() && !each.empty(); first += each.size()) {
        float* step = &result[first];
        std::transform(step, step + each.size(), each.begin(), step, operation);
      }
    };
    apply(node_.affine.scale, std::multiplies());
    apply(node_.affine.shift, std::plus());
    return std::move(result);
  }

  [[nodiscard]] std::vector<float> step_by_step(const Chunk& chunk) const {
    const HostOperator::Operands all = operands_in(chunk);
    HostOperator::Operands own(all.size());
    std::vector<float> result;
    result.reserve(chunk.streams * chunk.steps * node_.result.size);
    for (std::size_t call = 0; call < chunk.streams * chunk.steps; ++call) {
      for (std::size_t index = 0; index < all.size(); ++index) {
        const std::size_t size = node_.inputs[index].size();
        const auto operand = std::span(all[index]).subspan(call * size, size);
        own[index].assign(operand.begin(), operand.end());
      }
      const std::vector<float> values = node_.host->compute(own);
      result.insert(result.end(), values.begin(), values.end());
    }
    return result;
  }

  /// An operator that has a `reach` is given a few steps at a time, with those around them.
  void over_time(std::size_t stream) {
    const HostOperator& host = *node_.host;
    if (!host.reach) {
      put(of_stream(stream, 0, steps_),
          host.compute(operands_in(of_stream(stream, 0, run_steps_))));
      return;
    }
    const std::size_t reach = std::min(*host.reach, steps_);
    const std::size_t most = std::max(StageTensors::steps_at_once(values_of_a_step()), reach);
    for (std::size_t step = 0; step < steps_; step += most) {
      const std::size_t count = std::min(most, steps_ - step);
      const std::size_t before = std::min(reach, step);
      const std::size_t after = std::min(reach, steps_ - step - count);
      const std::vector<float> all =
          host.compute(operands_in(of_stream(stream, step - before, before + count + after)));
      const std::size_t size = node_.result.size;
      const auto own = std::span(all).subspan(before * size, count * size);
      put(of_stream(stream, step, count), {own.begin(), own.end()});
    }
  }

  /// Each row takes a few elements of every step. So the operand is first regrouped into bands of a
  /// few rows, [band][step][element], each of which can be fetched alone.
  void rows_over_time(std::size_t stream) {
    const HostOperator& host = *node_.host;
    const std::size_t size = node_.inputs[0].size();
    const std::size_t band =
        StageTensors::steps_at_once(run_steps_ * host.row_width) * host.row_width;
    const std::size_t most = StageTensors::steps_at_once(size);
    PagedArray<float> bands(tensors_.file(), run_steps_, size);
    const auto each_band = [&](const auto& visit) {
      for (std::size_t first = 0; first < size; first += band) {
        visit(first, std::min(band, size - first));
      }
    };
    for (std::size_t step = 0; step < run_steps_; step += most) {
      const std::size_t count = std::min(most, run_steps_ - step);
      const std::vector<float> values =
          tensors_.read(node_.inputs[0], of_stream(stream, step, count));
      each_band([&](std::size_t first, std::size_t width) {
        std::vector<float> part(count * width);
        copy_streams(&values[first], size, part.data(), width, count, width);
        bands.write(first * run_steps_ + step * width, part);
      });
    }

    const bool reduces = !flow_.tensor_of(node_.result).timed;
    std::vector<float> reduced;
    each_band([&](std::size_t first, std::size_t width) {
      const std::vector<float> results = apply_to_rows(
          host.row, bands.read(first * run_steps_, run_steps_ * width), width, host.row_width);
      if (reduces) {
        reduced.insert(reduced.end(), results.begin(), results.end());
      } else {
        bands.write(first * run_steps_, results);
      }
    });
    if (reduces) {
      put(of_stream(stream, 0, 1), std::move(reduced));
      return;
    }

    for (std::size_t step = 0; step < run_steps_; step += most) {
      const std::size_t count = std::min(most, run_steps_ - step);
      std::vector<float> values(count * size);
      each_band([&](std::size_t first, std::size_t width) {
        const std::vector<float> part =
            bands.read(first * run_steps_ + step * width, count * width);
        copy_streams(part.data(), width, &values[first], size, count, width);
      });
      put(of_stream(stream, step, count), std::move(values));
    }
  }

  const Graph& flow_;
  const Node& node_;
  StageTensors& tensors_;
  std::size_t run_steps_;
  std::size_t steps_;  ///< those of the result
};

}  // namespace

void compute_on_host(const Graph& flow, const Node& node, StageTensors& tensors) {
  HostNode(flow, node, tensors).compute();
}

}  // namespace esesim

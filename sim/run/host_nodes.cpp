#include "run/host_nodes.hpp"

#include <algorithm>

#include "graph/operators.hpp"
#include "run/bands.hpp"
#include "support/transformed.hpp"

namespace esesim {
namespace {

/// Fewer values than this take about as long to fetch from a file.
constexpr std::size_t quick_fetch_values = 2048;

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
      as_steps();
    } else if (node_.op == Op::one_step || node_.op == Op::reverse) {
      by_chunks(&HostNode::moved_steps);
    } else if (host == nullptr) {
      by_chunks(&HostNode::elementwise);
    } else if (!host->over_time) {
      by_chunks(&HostNode::step_by_step);
    } else if (host->row) {
      by_rows_over_time();
    } else {
      over_time();
    }
  }

 private:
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
    tensors_.cover(steps_, values_of_a_step(),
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
    const std::size_t size = chunk.streams * node_.result.size;
    for (std::size_t step = 0; step < chunk.steps / 2; ++step) {
      float* early = &values[step * size];
      std::swap_ranges(early, early + size, &values[(chunk.steps - 1 - step) * size]);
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

  /// Calls `visit` with all the steps of each group of streams. Narrow streams are grouped so that
  /// a step is worth a fetch, but only as long as the `steps` that `visit` holds at once fit a
  /// chunk.
  template <class Visit>
  void each_group(std::size_t steps, const Visit& visit) const {
    const std::size_t values = std::min(quick_fetch_values, chunk_values / steps);
    const std::size_t most = std::max<std::size_t>(values / values_of_a_step(), 1);
    const std::size_t streams = tensors_.streams();
    for (std::size_t stream = 0; stream < streams; stream += most) {
      visit(Chunk{streams, run_steps_, stream, std::min(most, streams - stream)});
    }
  }

  /// Gives `compute` each stream's steps in `given`, and stores the steps in `wanted` of its
  /// result. That starts with the same step as its operands.
  template <class Compute>
  void stream_by_stream(const Chunk& given, const Chunk& wanted, const Compute& compute) {
    const HostOperator::Operands all = operands_in(given);
    HostOperator::Operands own(all.size());
    const std::size_t size = node_.result.size;
    const std::size_t skipped = wanted.first_step - given.first_step;
    std::vector<float> result(element_count({wanted.steps, wanted.streams, size}));
    for (std::size_t stream = 0; stream < given.streams; ++stream) {
      for (std::size_t index = 0; index < all.size(); ++index) {
        const std::size_t each = node_.inputs[index].size();
        own[index].resize(given.steps * each);
        copy_streams(&all[index][stream * each], given.streams * each, own[index].data(), each,
                     given.steps, each);
      }
      const std::vector<float> values = compute(own);
      require(values.size() >= (skipped + wanted.steps) * size,
              "the host's result does not fill its tensor");
      copy_streams(&values[skipped * size], size, &result[stream * size], wanted.streams * size,
                   wanted.steps, size);
    }
    put(wanted, std::move(result));
  }

  void as_steps() {
    each_group(run_steps_, [&](const Chunk& group) {
      stream_by_stream(group.with_steps(0, 1), group,
                       [](const HostOperator::Operands& operands) { return operands[0]; });
    });
  }

  /// An operator that has a `reach` is given a few steps at a time, with those around them.
  void over_time() {
    const HostOperator& host = *node_.host;
    const std::size_t reach = std::min(host.reach.value_or(run_steps_), run_steps_);
    const std::size_t most =
        std::min(std::max(chunk_values / quick_fetch_values, reach), run_steps_);
    each_group(most, [&](const Chunk& group) {
      for (std::size_t step = 0; step < steps_; step += most) {
        const std::size_t count = std::min(most, steps_ - step);
        const std::size_t first = step - std::min(reach, step);
        const std::size_t end = std::min(step + count + reach, run_steps_);
        stream_by_stream(group.with_steps(first, end - first), group.with_steps(step, count),
                         host.compute);
      }
    });
  }

  void by_rows_over_time() {
    const HostOperator& host = *node_.host;
    const Views& operand = node_.inputs[0];
    each_group(1, [&](const Chunk& group) {
      // No row has elements of two streams, so the streams of a step can count as one.
      Bands bands(run_steps_, group.streams * operand.size(), host.row_width);
      bands.fill([&](std::size_t step, std::size_t count) {
        return tensors_.read(operand, group.with_steps(step, count));
      });
      if (!flow_.tensor_of(node_.result).timed) {
        put(group.with_steps(0, 1), bands.reduce(host.row));
        return;
      }
      bands.transform(host.row);
      bands.drain([&](std::size_t step, std::size_t count, std::vector<float> values) {
        put(group.with_steps(step, count), std::move(values));
      });
    });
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

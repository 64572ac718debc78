#include "run/output_check.hpp"

#include <fmt/format.h>

#include <chrono>
#include <functional>
#include <system_error>
#include <utility>

#include "compile/compiled_values.hpp"
#include "compile/fine_scales.hpp"
#include "compile/fixed_reference.hpp"
#include "compile/float_reference.hpp"
#include "graph/operators.hpp"
#include "report/text_lines.hpp"
#include "run/output_hash.hpp"
#include "run/run.hpp"

namespace esesim {
namespace {

std::string loss_text(const WorstLoss& loss, const PrecisionKeys& keys) {
  const std::array<std::string, 6> causes = {
      "pruning (try prune.density)",
      fmt::format("the rounding of its weights (try {})", keys.weights),
      "saturation (try a --calibration that covers the input)",
      fmt::format("rounding (try {})", keys.rounding),
      fmt::format("its activation table (try {})", keys.table),
      "changes that were not sent (try a lower delta.threshold)"};
  return fmt::format("{} lost most: {}% to {}.", loss.tensor, figure_text(loss.percent),
                     causes.at(static_cast<std::size_t>(loss.cause)));
}

template <class Number>
Difference error_against(const SequenceValues<float>& exact, const SequenceValues<Number>& outputs,
                         const Scales& scales, std::size_t streams) {
  Difference error;
  for (std::size_t sequence = 0; sequence < outputs.size(); ++sequence) {
    if constexpr (std::is_same_v<Number, float>) {
      error += difference(outputs[sequence], exact[sequence]);
    } else if (const Scale& scale = scales.sequences[sequence]; scale.uniform()) {
      error += difference(outputs[sequence], scale[0], exact[sequence]);
    } else {
      error += difference(to_reals(std::span(outputs[sequence]), scale, streams), exact[sequence]);
    }
  }
  return error;
}

/// Runs the reference with fine scales in place of a vector unit's coarse ones. If that takes most
/// of the error away, the scales were its cause, which no one tensor shows.
std::string coarse_scales_text(const CompiledValues& compiled, const Stimulus& stimulus,
                               double error_percent) {
  Precision precision = compiled.quantised.precision;
  if (precision.fine_scales || precision.rounds_once) {
    return "";
  }
  precision.fine_scales = true;
  Graph graph = compiled.network;
  Ranges ranges = compiled.ranges;
  level_bias_columns(graph, ranges);
  const Quantised fine = quantise(graph, ranges, precision);
  FixedReference reference(graph, fine);
  FloatReference exact(compiled.unpruned ? *compiled.unpruned : graph);
  Difference error;
  each_chunk(graph, stimulus, [&](const Chunk& chunk, const SequenceValues<float>& inputs) {
    error += error_against(exact.run(chunk, inputs), reference.run(chunk, inputs), fine.scales,
                           chunk.streams);
  });
  const double percent = error.percent();
  if (percent > error_percent / 2) {
    return "";
  }
  return fmt::format("Its scales are too coarse: with scales: fine the error is {}%. ",
                     figure_text(percent));
}

/// How a run has lost its model's answers, if it has.
std::optional<std::string> lost_answers(const Check& check) {
  if (check.accuracy) {
    const auto [percent, float_percent] = *check.accuracy;
    if (float_percent - percent <= max_accuracy_loss + 1e-9) {
      return std::nullopt;
    }
    return fmt::format("its accuracy is {}%, more than a point below the float model's {}%",
                       figure_text(percent), figure_text(float_percent));
  }
  if (check.unpruned_error.percent() <= max_error_percent) {
    return std::nullopt;
  }
  return fmt::format("its error against float is {}%, past the {}% that keeps a model's answers",
                     figure_text(check.unpruned_error.percent()), max_error_percent);
}

/// Runs the references side by side, and judges the outputs that the hardware must give. Those go
/// to `record`. `expected(chunk, inputs, float outputs)` computes them.
template <class Number, class Expected>
Check judge(CompiledValues& compiled, const Job& job, OutputRecord& record,
            const std::stop_token& stop, const Expected& expected) {
  const Graph& network = compiled.network;
  const Scales& scales = compiled.quantised.scales;
  std::vector<SequenceValues<float>> known = std::exchange(compiled.float_outputs, {});
  auto next_known = known.begin();
  FloatReference pruned(network);
  FloatReference unpruned(compiled.unpruned ? *compiled.unpruned : network);
  OutputHash<Number> hash(compiled);
  Check check;
  std::size_t right = 0;
  std::size_t right_in_float = 0;
  each_chunk(network, job.stimulus, [&](const Chunk& chunk, const SequenceValues<float>& inputs) {
    require(!stop.stop_requested(), "the run has failed, so its check is not needed");
    SequenceValues<float> exact =
        known.empty() ? pruned.run(chunk, inputs) : std::move(*next_known++);
    const SequenceValues<Number> outputs = expected(chunk, inputs, exact);
    for (std::size_t sequence = 0; sequence < outputs.size(); ++sequence) {
      if (!outputs[sequence].empty()) {
        hash.add(sequence, chunk, outputs[sequence]);
        record.add(sequence, chunk, outputs[sequence]);
      }
    }
    Difference error = error_against(exact, outputs, scales, chunk.streams);
    check.error += error;
    if (compiled.unpruned) {
      exact = unpruned.run(chunk, inputs);
      error = error_against(exact, outputs, scales, chunk.streams);
    }
    check.unpruned_error += error;
    if (job.labels) {
      right += job.labels->right_answers(compiled.to_float(outputs, chunk.streams), chunk);
      right_in_float += job.labels->right_answers(
          in_users_order(network, std::move(exact), chunk.streams), chunk);
    }
  });
  check.output_hash = hash.finish();
  if (job.labels) {
    check.accuracy = {job.labels->percent(right), job.labels->percent(right_in_float)};
  }
  return check;
}

Check judge_fixed(CompiledValues& compiled, const Job& job, OutputRecord& record,
                  const std::stop_token& stop) {
  FixedReference reference(compiled.network, compiled.quantised);
  Check check = judge<Value>(
      compiled, job, record, stop,
      [&](const Chunk& chunk, const SequenceValues<float>& inputs,
          const SequenceValues<float>& /*exact*/) { return reference.run(chunk, inputs); });
  check.input_saturations = reference.input_saturations;
  check.saturations = reference.saturations + reference.input_saturations;
  return check;
}

/// Hardware in float32 differs from the float model only by its tables.
Check judge_float(CompiledValues& compiled, const Job& job, OutputRecord& record,
                  const std::stop_token& stop) {
  FloatReference reference(compiled.network, &compiled.quantised);
  return judge<float>(compiled, job, record, stop,
                      [&](const Chunk& chunk, const SequenceValues<float>& inputs,
                          const SequenceValues<float>& exact) {
                        return compiled.quantised.tables.empty() ? exact
                                                                 : reference.run(chunk, inputs);
                      });
}

}  // namespace

std::optional<std::string> warning_of(const Check& check) {
  const std::optional<std::string> loss = lost_answers(check);
  return loss ? fmt::format("The result is ruined: {}. {}", *loss, check.cause) : loss;
}

OutputCheck::OutputCheck(CompiledValues& compiled, const Job& job, Arrays* arrays)
    : compiled_(compiled),
      job_(job),
      arrays_(arrays),
      outputs_(compiled.network.sequences.size()),
      hardware_(compiled, sink()),
      expected_(compiled, job.request.values_only ? sink() : nullptr),
      references_([this](const std::stop_token& stop) {
        const bool floating = compiled_.quantised.precision.floating;
        return (floating ? judge_float : judge_fixed)(compiled_, job_, expected_, stop);
      }) {
  if (job.request.values_only) {
    return;
  }
  try {
    thread_ = std::jthread(std::ref(references_));
  } catch (const std::system_error&) {
    return;  // A limit on processes or memory allows no thread, so `finish` runs the references.
  }
}

OutputSink OutputCheck::sink() {
  if (arrays_ == nullptr) {
    return job_.next_stage.take_output;
  }
  return [this](std::size_t sequence, const Chunk& chunk, const std::vector<float>& values) {
    chunk.paste(compiled_.network.sequences[sequence], values, outputs_[sequence]);
  };
}

Observers OutputCheck::watching(Observers observers) {
  observers.on_progress = [this, show = std::move(observers.on_progress)](double share) {
    if (result_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
      result_.get();  // If the references threw, so does this.
    }
    if (show) {
      show(share);
    }
  };
  return observers;
}

Check OutputCheck::finish(const PrecisionKeys& keys) {
  if (thread_.joinable()) {
    thread_.join();
  } else {
    references_(std::stop_token());
  }
  Check check = result_.get();
  const bool simulated = !job_.request.values_only;
  if (simulated) {
    check.bit_exact = hardware_.digest() == expected_.digest();
  }
  // Synthetic weights have no answers to lose.
  if (lost_answers(check) && !compiled_.network.has_synthetic_weights()) {
    check.cause = coarse_scales_text(compiled_, job_.stimulus, check.unpruned_error.percent()) +
                  loss_text(find_worst_loss(compiled_, job_.stimulus), keys);
    check.warning = warning_of(check);
  }
  if (job_.next_stage.follow) {
    job_.next_stage.follow(compiled_);
  }
  if (arrays_ != nullptr) {
    *arrays_ =
        job_.workload.interface->present(job_.workload.network, job_.stimulus, std::move(outputs_));
  }
  return check;
}

}  // namespace esesim

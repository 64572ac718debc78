#include "run/staged_run.hpp"

#include <algorithm>

#include "config/design_file.hpp"
#include "netlist/kernel.hpp"
#include "run/data_flows.hpp"
#include "run/stage_values.hpp"
#include "support/error.hpp"
#include "support/json.hpp"

namespace esesim {
namespace {

bool is_on_accelerator(const Stage& stage) { return stage.kind != Stage::Kind::host; }

Difference difference_of_all(const SequenceValues<float>& found,
                             const SequenceValues<float>& exact) {
  Difference error;
  for (std::size_t sequence = 0; sequence < found.size(); ++sequence) {
    error += difference(found[sequence], exact[sequence]);
  }
  return error;
}

class StagedRun {
 public:
  StagedRun(const Job& job, Result& whole, StageVisitor visit = nullptr)
      : job_(job),
        visit_(std::move(visit)),
        plan_(*job.stages),
        engine_(engine_of(job.request.design)),
        rules_(engine_.stage_rules(job.request.design)),
        chip_(job.request.design),
        whole_(whole) {}

  void run(Arrays* outputs) {
    const bool timed = !job_.request.values_only;
    if (!job_.request.timing_only) {
      check_sizes(outputs != nullptr);
      load_inputs();
    }
    std::vector<Capacity> capacities = timed || visit_ ? size_chip() : std::vector<Capacity>();
    for (const Stage& stage : plan_.stages) {
      is_on_accelerator(stage) ? run_on_accelerator(stage) : run_on_host(stage);
    }
    if (job_.request.stage && !traced_) {
      refuse("--stage is {}, which is not one of the accelerator's stages", *job_.request.stage);
    }
    if (timed) {
      whole_.workload.rounds = ceil_div(job_.stimulus.streams, rules_.lanes);
      join_stage_results(whole_, std::move(capacities));
    }
    if (!job_.request.timing_only) {
      add_check(outputs);
    }
  }

  /// Every stage has the same chip, so the first one's cost is that of all.
  Cost price() {
    size_chip();
    return engine_.price(job_of(*std::ranges::find_if(plan_.stages, is_on_accelerator)));
  }

 private:
  /// Its input has only a size so far.
  [[nodiscard]] Job job_of(const Stage& stage) const {
    Job part{job_.request,
             {job_.workload.name, stage.graph, nullptr, {}},
             size_of_stage(plan_, stage, job_.stimulus, rules_.image_role)};
    part.request.design = chip_;
    return part;
  }

  /// Refuses now what would otherwise be refused only after the stages before it.
  void check_sizes(bool writes_outputs) const {
    if (writes_outputs) {
      check_outputs_fit(job_);
    }
    if (visit_) {
      check_run_size(plan_.flow, job_.stimulus.streams, job_.stimulus.steps);
    }
    for (const Stage& stage : plan_.stages) {
      if (is_on_accelerator(stage) && !job_.request.values_only) {
        check_data_fit(job_of(stage), rules_.value_bytes);
      }
    }
    if (const auto bytes = scratch_bytes(plan_, job_.stimulus.streams, job_.stimulus.steps)) {
      ScratchFile::require_room(bytes);
    }
  }

  void load_inputs() {
    hardware_.emplace(plan_, job_.stimulus, rules_.image_role);
    pruned_.emplace(*hardware_);
    if (job_.calibration) {
      calibration_.emplace(plan_, *job_.calibration, rules_.image_role);
    }
  }

  /// Gives the chip the memories that all stages need, where its design leaves them open.
  std::vector<Capacity> size_chip() {
    if (std::ranges::count_if(plan_.stages, is_on_accelerator) == 1) {
      return {};
    }
    std::vector<Capacity> all;
    for (const Stage& stage : plan_.stages) {
      if (!is_on_accelerator(stage)) {
        continue;
      }
      Job part = job_of(stage);
      part.request.timing_only = true;
      part.request.values_only = false;
      for (const Capacity& own : engine_.capacities(part)) {
        const auto known = std::ranges::find(all, own.key, &Capacity::key);
        if (known == all.end()) {
          all.push_back(own);
        } else {
          known->size =
              own.resident && !own.fixed ? known->size + own.size : std::max(known->size, own.size);
        }
      }
    }
    for (const Capacity& capacity : all) {
      set_key(chip_, capacity.key, std::to_string(capacity.size));
    }
    return all;
  }

  void run_on_host(const Stage& stage) {
    for (std::optional<StageValues>* values : {&hardware_, &pruned_, &unpruned_, &calibration_}) {
      if (*values) {
        (*values)->run_on_host(stage);
      }
    }
    if (!stage.work.empty()) {
      whole_.stages.push_back({stage.work});
      whole_.workload.on_host.insert(whole_.workload.on_host.end(), stage.work.begin(),
                                     stage.work.end());
    }
  }

  void run_on_accelerator(const Stage& stage) {
    Job part = job_of(stage);
    if (hardware_) {
      part.stimulus = hardware_->start(stage);
      part.next_stage = {
          [&](std::size_t sequence, const Chunk& chunk, const std::vector<float>& values) {
            hardware_->take_output(stage, sequence, chunk, values);
          },
          [&](const CompiledValues& compiled) { follow_in_float(stage, compiled); }};
    }
    if (calibration_) {
      part.calibration = calibration_->inputs_of(stage);
    }
    const std::size_t number = whole_.stages.size() + 1;
    if (visit_) {
      visit_(number, part);
    }
    const bool traced = !traced_ && job_.request.stage.value_or(number) == number;
    traced_ |= traced;
    if (!traced) {
      part.request.observers.makers.clear();
      part.request.observers.read_every_cycle = false;
    }
    const auto result = std::make_shared<Result>();
    result->design = chip_;
    result->workload.streams = part.stimulus.streams;
    result->workload.steps = part.stimulus.steps;
    result->fold = whole_.fold;
    if (!part.request.values_only) {
      start_new_kernel();
    }
    run_on_engine(part, *result, nullptr);
    if (hardware_) {
      hardware_->finish(stage);
    }
    const auto crossing = [&](Sequence::Role role) {
      return values_of_role(stage.graph, role, part.stimulus.streams, part.stimulus.steps);
    };
    whole_.stages.push_back({stage.work, result, crossing(Sequence::Role::input),
                             crossing(Sequence::Role::output), traced});
  }

  /// The float models never see the hardware's values, so the error against them is that of all
  /// the stages together.
  void follow_in_float(const Stage& stage, const CompiledValues& compiled) {
    if (compiled.unpruned && !unpruned_) {
      unpruned_.emplace(*pruned_);
    }
    pruned_->run_in_float(stage, compiled.network);
    if (unpruned_) {
      unpruned_->run_in_float(stage, compiled.unpruned ? *compiled.unpruned : compiled.network);
    }
    if (calibration_) {
      calibration_->run_in_float(stage, compiled.network);
    }
  }

  /// Sets the errors and the accuracy of the whole network. `outputs` gets its arrays.
  void judge_outputs(Check& check, Arrays* outputs) const {
    const StageValues& loaded = unpruned_ ? *unpruned_ : *pruned_;
    for (const StageValues* values : {&*hardware_, &loaded, &*pruned_}) {
      values->check_outputs();
    }
    const Graph& flow = plan_.flow;
    SequenceValues<float> kept(outputs != nullptr ? flow.sequences.size() : 0);
    std::size_t right = 0;
    std::size_t right_in_float = 0;
    const Chunks chunks = chunks_of(flow, job_.stimulus);
    for (std::size_t index = 0; index < chunks.size(); ++index) {
      const Chunk chunk = chunks[index];
      const SequenceValues<float> found = hardware_->outputs(chunk);
      const SequenceValues<float> exact = loaded.outputs(chunk);
      const Difference error = difference_of_all(found, exact);
      check.unpruned_error += error;
      check.error += unpruned_ ? difference_of_all(found, pruned_->outputs(chunk)) : error;
      if (job_.labels) {
        right += job_.labels->right_answers(found, chunk);
        right_in_float += job_.labels->right_answers(exact, chunk);
      }
      for (std::size_t sequence = 0; sequence < kept.size(); ++sequence) {
        chunk.paste(flow.sequences[sequence], found[sequence], kept[sequence]);
      }
    }
    if (job_.labels) {
      check.accuracy = {job_.labels->percent(right), job_.labels->percent(right_in_float)};
    }
    if (outputs != nullptr) {
      *outputs =
          job_.workload.interface->present(job_.workload.network, job_.stimulus, std::move(kept));
    }
  }

  void add_check(Arrays* outputs) {
    Check& check = whole_.check.emplace();
    judge_outputs(check, outputs);
    double worst = -1;
    for (std::size_t index = 0; index < whole_.stages.size(); ++index) {
      const Result* part = whole_.stages[index].result.get();
      if (part == nullptr || !part->check) {
        continue;
      }
      const Check& own = *part->check;
      if (own.bit_exact) {
        check.bit_exact = check.bit_exact.value_or(true) && *own.bit_exact;
      }
      check.saturations += own.saturations;
      const std::string chain = check.output_hash + own.output_hash;
      check.output_hash = hash_bytes(std::as_bytes(std::span(chain)));
      if (own.unpruned_error.percent() > worst) {
        worst = own.unpruned_error.percent();
        check.cause = fmt::format("Stage {} has the most error of its own, {}%.{}{}", index + 1,
                                  figure_text(worst), own.cause.empty() ? "" : " ", own.cause);
      }
    }
    if (!whole_.workload.synthetic_weights) {
      check.warning = warning_of(check);
    }
  }

  const Job& job_;
  StageVisitor visit_;
  const StagePlan& plan_;
  const Engine& engine_;
  StageRules rules_;
  Design chip_;
  Result& whole_;
  bool traced_ = false;  ///< some stage has had the request's observers
  // A run for timing alone has none of these. All but the first are in float.
  std::optional<StageValues> hardware_;
  std::optional<StageValues> pruned_;
  std::optional<StageValues> unpruned_;  ///< from the first stage that pruning changes
  std::optional<StageValues> calibration_;
};

}  // namespace

std::shared_ptr<const StagePlan> plan_stages(const Design& design, const Graph& network) {
  const StageRules rules = engine_of(design).stage_rules(design);
  StagePlan plan = in_stages(network, rules.abilities);
  const auto count = std::ranges::count_if(plan.stages, is_on_accelerator);
  if (count == 0) {
    refuse("all of the network runs on the host, from {} on, so there is nothing to simulate",
           plan.flow.nodes[plan.stages.at(0).nodes.at(0)].origin);
  }
  if (count > 1 && !rules.shares_hardware) {
    refuse(
        "the network needs {} stages with the host between them, but {} is a pipeline, which "
        "runs all its layers at once; use composition: sequential",
        count, design.name);
  }
  return std::make_shared<StagePlan>(std::move(plan));
}

void run_stages(const Job& job, Result& result, Arrays* outputs) {
  StagedRun(job, result).run(outputs);
}

void visit_stages(Job job, const StageVisitor& visit, Result& result, Arrays* outputs) {
  job.request.values_only = true;
  StagedRun(job, result, visit).run(outputs);
}

Cost price_stages(const Job& job) {
  Result unused;
  return StagedRun(job, unused).price();
}

}  // namespace esesim

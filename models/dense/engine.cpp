#include "dense/engine.hpp"

namespace esesim::dense {

Engine::Engine(const sc_core::sc_module_name& name, const Clock& clock, const Setup& setup,
               std::size_t stage)
    : Unit(name, clock), setup_(setup), stage_(stage), multipliers_(shape().multipliers()) {}

void Engine::end_of_elaboration() {
  command->wakes(*this);
  finished_commands->wakes(*this);
  operands->wakes(*this);
  results->wakes(*this);
}

Activity Engine::tick() {
  if (half_ == nullptr && !take_step()) {
    return Activity::idle;
  }
  if (pass_->kind == Pass::Kind::bypass) {
    enter(wait_output);
    end_step();
  } else if (start_left_ > 0) {
    enter(start);
    --start_left_;
  } else {
    enter(busy);
    ++busy_cycles_;
    if (compute()) {
      end_step();
    }
  }
  return Activity::worked;
}

/// Starts the next step if its operands are there and its sums have room. Says whether it did.
bool Engine::take_step() {
  const Command& given = command->read();
  if (given.serial != serial_) {
    enter(wait_input);
    serial_ = given.serial;
    has_steps_ = true;
    pass_ = &given.pass();
    pass_index_ = given.index;
    pass_macs_ = &macs_by_pass_[pass_index_];
    kernels_ = mac_kernels(pass_->kind == Pass::Kind::depthwise);
  }
  if (!has_steps_) {
    enter(finished_commands->read() == serial_ ? idle : wait_output);
    return false;
  }
  if (operands->empty()) {
    enter(wait_input);
    return false;
  }
  Operands& next = operands->front();
  // An array sums in the output buffer; a convolver needs it only for its last sweep.
  const bool needs_output_half = next.step.closes || !pass_->streams;
  if (needs_output_half && results->full()) {
    enter(wait_output);
    return false;
  }
  half_ = &next;
  if (next.step.new_weights) {
    std::swap(weights_, next.weights);
    std::swap(biases_, next.biases);
  }
  if (pass_->kind != Pass::Kind::bypass) {
    pitch_ = lane_pitch(next.step.out.maps.count, setup_.params.format);
    start_left_ = next.step.starts_sweep ? setup_.params.start_cycles : 0;
    sweeps_[pass_index_] += next.step.starts_sweep ? 1 : 0;
    begin_step();
  }
  return true;
}

void Engine::end_step() {
  if (half_->step.closes) {
    Results& tile = results->push();
    tile.step = half_->step;
    std::swap(tile.residual, half_->residual);
    if (pass_->kind == Pass::Kind::bypass) {
      tile.pitch = half_->input_pitch;
      std::swap(tile.inputs, half_->inputs);
    } else if (setup_.values) {
      tile.pitch = pitch_;
      tile.biases = biases_;
      take_sums(tile.sums);
    }
  }
  if (half_->step.ends_image) {
    image_ends_.note(pass_index_, half_->step.image == 0, clock().cycle());
  }
  has_steps_ = !half_->step.ends_command;
  half_ = nullptr;
  operands->pop();
}

void Engine::enter(EngineState state) {
  if (state != state_) {
    count_until(clock().cycle());
    state_ = state;
  }
}

/// Counts the cycles that the present state has lasted.
void Engine::count_until(Cycle end) {
  const Cycle cycles = std::max(end, since_) - since_;
  since_ += cycles;
  switch (state_) {
    case idle:
      idle_ += cycles * multipliers_;
      break;
    case wait_input:
      without_input_ += cycles * multipliers_;
      pass_wait_input_[pass_index_] += cycles;
      break;
    case start:
      starting_ += cycles * multipliers_;
      pass_start_[pass_index_] += cycles;
      break;
    case busy:
      pass_busy_[pass_index_] += cycles;
      break;
    case wait_output:
      without_room_ += cycles * multipliers_;
      pass_wait_output_[pass_index_] += cycles;
      break;
  }
}

std::string Engine::waiting_for() const {
  if (state_ == wait_input) {
    return "the loader";
  }
  return state_ == wait_output ? "the post unit" : "";
}

Probes Engine::probes() const {
  return {state_probe("state", {engine_state_names.begin(), engine_state_names.end()},
                      [this] { return state_; }),
          unsigned_probe("macs", 32, [this] { return state_ == busy ? macs_ : 0; })
              .as(Probe::Role::main),
          unsigned_probe("busy_cycles", 48, [this] {
            return static_cast<std::int64_t>(busy_cycles_);
          }).as(Probe::Role::busy_cycles)};
}

}  // namespace esesim::dense

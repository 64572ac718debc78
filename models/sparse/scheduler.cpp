#include "sparse/scheduler.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace esesim::sparse {
namespace {

constexpr std::array wait_names = {"start", "header", "program", "model",  "constants",
                                   "input", "work",   "output",  "writes", "reads"};

}  // namespace

Scheduler::Scheduler(const sc_core::sc_module_name& name, const Clock& clock, const Setup& setup,
                     Control& control, std::size_t channel_modules)
    : Unit(name, clock), setup_(setup), control_(control), channel_modules_(channel_modules) {
  control.starts(*this);
}

void Scheduler::end_of_elaboration() {
  for (Port<Barrier>* barrier : {&transfer_finished, &matrix_finished, &vector_finished}) {
    (*barrier)->wakes(*this);
  }
}

Activity Scheduler::tick() {
  if (wait_ == Wait::work) {
    count_work();
  }
  if (!ready()) {
    const bool at_barrier = wait_ == Wait::loads || wait_ == Wait::work || wait_ == Wait::stores;
    return at_barrier || wait_ == Wait::start ? Activity::idle : Activity::stalled;
  }
  move_on();
  return wait_ == Wait::start ? Activity::done : Activity::worked;
}

bool Scheduler::ready() const {
  const Header& header = program_.header;
  switch (wait_) {
    case Wait::start:
      return control_.is_busy();
    case Wait::header:
      return code->arrived() >= sizeof(Header);
    case Wait::code:
      return code->arrived() >= header.bytes;
    case Wait::model:
      return !setup_.weights_resident() || (weights->arrived() >= header.weights.bytes &&
                                            pointers->arrived() >= header.pointers.bytes);
    case Wait::constants:
      return constants->arrived() >= constants_at_ + command_.phase->constants.bytes;
    case Wait::work:
      return !matrix_running_ && !vector_running_;
    case Wait::writes:
      return completed_writes[0]->read() == writes_[0] && completed_writes[1]->read() == writes_[1];
    case Wait::quiet:
      return clock().cycle() > end_ && quiet[0]->read() && quiet[1]->read();
    default:
      return transfer_finished->missing() == 0;
  }
}

void Scheduler::move_on() {
  switch (wait_) {
    case Wait::start:
      start_ = lap_start_ = clock().cycle();
      code->open(
          StreamBuffer::whole({control_.program(), sizeof(Header)}, setup_.weights_resident()));
      wait_ = Wait::header;
      break;
    case Wait::header:
      read_header();
      break;
    case Wait::code:
      read_code();
      break;
    case Wait::model:
      initial_ += lap();
      begin_phase();
      break;
    case Wait::constants:
      take_constants();
      break;
    case Wait::loads:
      launch_work();
      break;
    case Wait::work:
      end_work();
      break;
    case Wait::stores:
      end_phase();
      break;
    case Wait::writes:
      final_ += lap();
      end_ = clock().cycle();
      // With zeros skipped, data that nobody needs can still be on its way.
      weights->close();
      pointers->close();
      wait_ = Wait::quiet;
      break;
    case Wait::quiet:
      control_.finish(end_ - start_);
      wait_ = Wait::start;
      break;
  }
}

void Scheduler::read_header() {
  code->copy(0, std::as_writable_bytes(std::span(&program_.header, 1)));
  require(program_.header.magic == Header::current_magic,
          "there is no program at the program address");
  require(program_.header.hardware == signature(setup_),
          "the program was compiled for another design");
  code->open(
      StreamBuffer::whole({control_.program(), program_.header.bytes}, setup_.weights_resident()));
  wait_ = Wait::code;
}

void Scheduler::read_code() {
  std::vector<std::byte> bytes(program_.header.bytes);
  code->copy(0, bytes);
  program_ = deserialise(bytes);
  cursor_ = Cursor(program_);
  command_ = {.serial = command_.serial, .program = &program_};
  constants_at_ = phases_run_ = 0;

  weights->open(weight_plan(program_, setup_));
  pointers->open(pointer_plan(program_, setup_));
  constants->open(constant_plan(program_, setup_));
  inputs->open(input_plan(program_, setup_, writes_[vector_port]));
  wait_ = Wait::model;
}

void Scheduler::begin_phase() {
  const Phase& phase = cursor_.phase();
  if (setup_.weights_resident()) {
    command_.weights_at = phase.weights.start;
    command_.pointers_at = phase.pointers.start;
    constants_at_ = phase.constants.start;
  }
  const std::size_t channels = setup_.params.channels;
  command_.phase = &phase;
  command_.phase_index = cursor_.phase_index();
  command_.round = cursor_.round;
  command_.loop = cursor_.loop;
  command_.step = cursor_.step;
  command_.streams = std::min(channels, program_.header.streams - cursor_.round * channels);
  command_.starts_round = cursor_.loop == 0 && cursor_.starts_loop();
  command_.timed = cursor_.current_loop().timed != 0;
  last_start_[command_.phase_index] = clock().cycle();
  wait_ = Wait::constants;
  if (ready()) {
    take_constants();
  }
}

void Scheduler::take_constants() {
  const Phase& phase = *command_.phase;
  constants_.resize(phase.constants.bytes / sizeof(Value));
  constants->copy(constants_at_, std::as_writable_bytes(std::span(constants_)));
  command_.constants = constants_.data();
  if (phase.loads.count == 0 && !command_.starts_round) {
    launch_work();
    return;
  }
  send(load);
  handshakes_ += 2;  // One for the command, and one for the barrier.
  transfer_finished->expect(1);
  wait_ = Wait::loads;
}

void Scheduler::launch_work() {
  fetch_ += lap();
  if (phases_run_ == 0) {
    first_launch_ += clock().cycle() - start_;
  }
  const std::size_t index = command_.phase_index;
  last_launch_[index] = last_matrix_end_[index] = last_vector_end_[index] = clock().cycle();
  const Phase& phase = *command_.phase;
  const auto operations = static_cast<std::size_t>(
      std::ranges::count_if(phase.vector, [](const VectorOp& op) { return op.length > 0; }));
  matrix_running_ = phase.product.rows > 0;
  vector_running_ = operations > 0;
  matrix_finished->expect(matrix_running_ ? channel_modules_ : 0);
  vector_finished->expect(operations * channel_modules_);
  send(launch);
  wait_ = Wait::work;
}

/// Counts the cycles since the last call, by which of the product and the chain were running.
void Scheduler::count_work() {
  if (matrix_running_ && vector_running_) {
    matrix_and_vector_ += lap();
  } else if (matrix_running_ || vector_running_) {
    (matrix_running_ ? matrix_only_ : vector_only_) += lap();
  }
  if (matrix_running_ && matrix_finished->missing() == 0) {
    matrix_running_ = false;
    last_matrix_end_[command_.phase_index] = clock().cycle();
  }
  if (vector_running_ && vector_finished->missing() == 0) {
    vector_running_ = false;
    last_vector_end_[command_.phase_index] = clock().cycle();
  }
}

void Scheduler::end_work() {
  const auto stores = program_.transfers_in(command_.phase->stores);
  if (stores.empty()) {
    end_phase();
    return;
  }
  for (const Transfer& transfer : stores) {
    ++writes_.at(transfer.port);
  }
  send(store);
  handshakes_ += 1 + stores.size();  // One for the command, and one for each vector.
  transfer_finished->expect(1);
  wait_ = Wait::stores;
}

void Scheduler::end_phase() {
  store_ += lap();
  const std::size_t index = command_.phase_index;
  last_end_[index] = clock().cycle();
  phase_cycles_[index] += last_end_[index] - last_start_[index];
  ++phases_run_;

  command_.weights_at += command_.phase->weights.bytes;
  command_.pointers_at += command_.phase->pointers.bytes;
  constants_at_ += command_.phase->constants.bytes;
  constants->release(0, constants_at_);
  cursor_.advance();
  if (cursor_.offset == 0) {
    step_ends_.note(command_.loop, command_.step == 0, clock().cycle());
  }
  if (cursor_.ended()) {
    wait_ = Wait::writes;
  } else {
    begin_phase();
  }
}

void Scheduler::send(Port<Register<Command>>& port) {
  ++command_.serial;
  port->write(command_);
}

/// The cycles since the last call.
Cycle Scheduler::lap() {
  const Cycle now = clock().cycle();
  return now - std::exchange(lap_start_, now);
}

double Scheduler::progress() const {
  double phases = 0;
  for (const Loop& loop : program_.loops) {
    phases += static_cast<double>(program_.header.rounds) * loop.steps * loop.phases.count;
  }
  return phases == 0 ? 0 : static_cast<double>(phases_run_) / phases;
}

std::string Scheduler::waiting_for() const {
  return fmt::format("the {} of phase {}, step {}", wait_names.at(static_cast<std::size_t>(wait_)),
                     command_.phase_index, command_.step);
}

Probes Scheduler::probes() const {
  std::vector<std::string> states = {"INITIAL", "FINAL"};
  states.insert(states.end(), state_names_.begin(), state_names_.end());
  const auto state = [this]() -> std::int64_t {
    if (wait_ == Wait::start || wait_ >= Wait::writes) {
      return 1;
    }
    return wait_ <= Wait::model ? 0 : 2 + command_.phase->state;
  };
  return {
      state_probe("state", states, state),
      state_probe("waits_for", {wait_names.begin(), wait_names.end()},
                  [this] { return static_cast<std::int64_t>(wait_); }),
      unsigned_probe("round", 32, [this] { return command_.round; }),
      unsigned_probe("step", 32, [this] { return command_.step; }),
      unsigned_probe("phase", 32, [this] { return command_.phase_index; }),
      unsigned_probe("matrix_busy", 1, [this] { return matrix_running_; }).as(Probe::Role::main),
      unsigned_probe("vector_busy", 1, [this] { return vector_running_; }).as(Probe::Role::main),
  };
}

}  // namespace esesim::sparse

#include "dense/sequencer.hpp"

#include <cmath>

namespace esesim::dense {
namespace {

constexpr std::array sequencer_waits = {"start", "header", "program", "command", "stages"};

}  // namespace

Sequencer::Sequencer(const sc_core::sc_module_name& name, const Clock& clock, const Setup& setup,
                     Control& control)
    : Unit(name, clock), setup_(setup), control_(control) {
  control.starts(*this);
}

void Sequencer::end_of_elaboration() {
  code->wakes(*this);
  finished->wakes(*this);
}

Activity Sequencer::tick() {
  if (!ready()) {
    return Activity::idle;
  }
  switch (wait_) {
    case Wait::start:
      start_ = clock().cycle();
      code->open(StreamBuffer::whole({control_.program(), sizeof header_}, setup_.ideal_memory));
      wait_ = Wait::header;
      break;
    case Wait::header:
      code->copy(0, std::as_writable_bytes(std::span(&header_, 1)));
      require(header_.format == ProgramHeader::current_format && header_.images > 0 &&
                  (setup_.params.pipelined() ? header_.passes == setup_.stages.size()
                                             : header_.passes > 0),
              "the program was not compiled for this accelerator");
      code->open(StreamBuffer::whole({control_.program() + sizeof header_, header_.body_bytes()},
                                     setup_.ideal_memory));
      wait_ = Wait::program;
      break;
    case Wait::program:
      read_program();
      break;
    case Wait::command:
      if (host_cycles_left_-- == 0) {
        send_commands();
      }
      break;
    case Wait::stages:
      end_commands();
      break;
  }
  return wait_ == Wait::start ? Activity::done : Activity::worked;
}

bool Sequencer::ready() const {
  switch (wait_) {
    case Wait::start:
      return control_.is_busy();
    case Wait::header:
      return code->arrived() >= sizeof header_;
    case Wait::program:
      return code->arrived() >= header_.body_bytes();
    case Wait::stages:
      return finished->missing() == 0;
    default:
      return true;
  }
}

void Sequencer::read_program() {
  program_.passes.resize(header_.passes);
  program_.tables.resize(header_.table_words);
  const auto passes = std::as_writable_bytes(std::span(program_.passes));
  code->copy(0, passes);
  code->copy(passes.size(), std::as_writable_bytes(std::span(program_.tables)));
  for (int buffer = 0; buffer < row_buffers.size(); ++buffer) {
    row_buffers[buffer]->clear();
  }
  lap_start_ = clock().cycle();
  initial_ += lap_start_ - start_;
  command_ = {command_.serial, &program_};
  await_host();
}

void Sequencer::await_host() {
  host_cycles_left_ = std::llround(setup_.params.command_us * setup_.clock_mhz);
  wait_ = Wait::command;
}

void Sequencer::send_commands() {
  ++command_.serial;
  Command command = command_;
  command.images = setup_.params.pipelined() ? header_.images : 1;
  for (int stage = 0; stage < commands.size(); ++stage, ++command.index) {
    commands[stage]->write(command);
  }
  finished->expect(commands.size());
  wait_ = Wait::stages;
}

void Sequencer::end_commands() {
  const Cycle now = clock().cycle();
  if (!setup_.params.pipelined()) {
    pass_cycles_[command_.index] += now - lap_start_;
    lap_start_ = now;
    command_.index = (command_.index + 1) % header_.passes;
    command_.first_image += command_.index == 0 ? 1 : 0;
    if (command_.first_image < header_.images) {
      await_host();
      return;
    }
  }
  end_ = now;
  control_.finish(now - start_);
  wait_ = Wait::start;
}

double Sequencer::progress(std::uint32_t first_stage_images) const {
  if (header_.images == 0) {
    return 0;
  }
  const double images =
      setup_.params.pipelined()
          ? first_stage_images
          : command_.first_image + command_.index / static_cast<double>(header_.passes);
  return images / static_cast<double>(header_.images);
}

std::string Sequencer::waiting_for() const {
  return wait_ == Wait::start ? ""
                              : std::string("the ") + sequencer_waits.at(static_cast<int>(wait_));
}

Probes Sequencer::probes() const {
  const auto index = [this] { return command_.index; };
  return {state_probe("wait", {sequencer_waits.begin(), sequencer_waits.end()},
                      [this] { return static_cast<std::int64_t>(wait_); }),
          names_.empty() ? unsigned_probe("layer", 32, index)
                         : state_probe("layer", names_, index).as(Probe::Role::layer),
          unsigned_probe("image", 32, [this] { return command_.first_image; })};
}

}  // namespace esesim::dense

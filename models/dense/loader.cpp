#include "dense/loader.hpp"

#include <cmath>
#include <limits>

namespace esesim::dense {

Loader::Loader(const sc_core::sc_module_name& name, const Clock& clock, const Setup& setup,
               const StageShape& shape, Initiator& memory)
    : Unit(name, clock), setup_(setup), shape_(shape), memory_(memory) {}

void Loader::end_of_elaboration() {
  command->wakes(*this);
  stream->wakes(*this);
  operands->wakes(*this);
  for (RowPort* rows : {&input_rows, &residual_rows}) {
    if (rows->size() > 0) {
      (*rows)->wakes(*this);
    }
  }
}

Activity Loader::tick() {
  if (command->read().serial != command_.serial) {
    take_command();
    return Activity::worked;
  }
  if (!loading_) {
    if (steps_.done() || operands->full() || !rows_ready()) {
      return Activity::idle;
    }
    begin_step();
  }
  const bool moved = receive();
  if (index_ == fetches_.size()) {
    end_step();
    return Activity::worked;
  }
  return moved ? Activity::worked : Activity::idle;
}

void Loader::take_command() {
  command_ = command->read();
  const Pass& pass = command_.pass();
  steps_ = Steps(pass, setup_.params.weight_bytes(), command_.first_image, command_.images);
  const bool all_on_chip = pass.input.on_chip &&
                           (pass.residual.maps == 0 || pass.residual.on_chip) &&
                           (pass.kind == Pass::Kind::bypass || setup_.params.weights_on_chip);
  if (!setup_.ideal_memory && !all_on_chip) {
    ahead_ = steps_;
    position_ = 0;
    stream->open({[this] { return next_segment(); },
                  std::uint64_t{setup_.port.fifo_words} * setup_.port.word_bytes()});
  }
}

void Loader::list_fetches(const Step& step, std::vector<Fetch>& fetches) {
  const Pass& pass = command_.pass();
  const Params& params = setup_.params;
  fetches.clear();
  if (step.new_weights) {
    fetches.push_back(
        {{pass.weights + step.weight_offset, step.weight_bytes(params.weight_bytes())},
         params.weights_on_chip});
  }
  const auto add = [&](const MapView& view, const Box& box) {
    runs_.clear();
    add_runs(view, step.image, box, params.map_bytes(), runs_);
    for (const ByteRun& run : runs_) {
      fetches.push_back({run, view.on_chip});
    }
  };
  add(pass.input, step.in.within(pass.input));
  if (step.closes && pass.residual.maps > 0) {
    add(pass.residual, step.out);
  }
}

std::optional<Segment> Loader::next_segment() {
  for (;;) {
    while (ahead_index_ < ahead_fetches_.size()) {
      const Fetch& fetch = ahead_fetches_[ahead_index_++];
      if (!fetch.on_chip) {
        return Segment{fetch.run.address, fetch.run.bytes};
      }
    }
    if (ahead_.done()) {
      return std::nullopt;
    }
    list_fetches(ahead_.step(), ahead_fetches_);
    ahead_index_ = 0;
    ahead_.advance();
  }
}

/// In a pipeline, whether the stages before have written the rows that the next step reads.
bool Loader::rows_ready() const {
  const Step& step = steps_.step();
  const auto holds = [&](const RowPort& rows, const MapView& view, const Range& wanted) {
    const Range inside = wanted.within(view.height);
    return rows.size() == 0 || inside.count == 0 ||
           rows->holds((std::uint64_t{step.image} * view.height + inside.end()) * view.row_weight);
  };
  return holds(input_rows, command_.pass().input, step.in.rows) &&
         (!step.closes || holds(residual_rows, command_.pass().residual, step.out.rows));
}

void Loader::begin_step() {
  std::uint64_t& read_bytes = read_bytes_[command_.index];
  loading_since_ = clock().cycle();
  list_fetches(steps_.step(), fetches_);
  std::uint64_t bytes = 0;
  for (const Fetch& fetch : fetches_) {
    bytes += fetch.run.bytes;
    read_bytes += fetch.on_chip ? 0 : fetch.run.bytes;
  }
  bytes_.resize(setup_.values ? bytes : 0);
  index_ = received_ = 0;
  loading_ = true;
}

/// Runs one cycle of the read ports, and says whether any data moved or is waiting.
bool Loader::receive() {
  credit_bytes_ = credit_bytes_ - std::floor(credit_bytes_) + setup_.read_bytes_per_cycle();
  const std::uint64_t before = received_;
  const std::uint64_t word_mask = setup_.port.word_bytes() - 1;
  for (; index_ < fetches_.size(); ++index_) {
    auto& [run, on_chip] = fetches_[index_];
    if (on_chip || setup_.ideal_memory) {
      if (setup_.values) {
        memory_.access_instantly(tlm::TLM_READ_COMMAND, run.address,
                                 std::span(bytes_).subspan(received_, run.bytes));
      }
      received_ += run.bytes;
      continue;
    }
    const std::uint64_t waiting = stream->arrived() - position_;
    const std::uint64_t count =
        std::min({run.bytes, waiting, static_cast<std::uint64_t>(credit_bytes_)});
    if (setup_.values) {
      stream->copy(position_, std::as_writable_bytes(std::span(bytes_).subspan(received_, count)));
    }
    credit_bytes_ -= static_cast<double>(count);
    received_ += count;
    run.bytes -= count;
    // The next run starts on a new word of the stream.
    position_ = run.bytes == 0 ? (position_ + count + word_mask) & ~word_mask : position_ + count;
    stream->release(0, position_ & ~word_mask);
    if (run.bytes > 0) {
      return waiting > 0 || received_ != before;
    }
  }
  return true;
}

/// Decodes the bytes of a step into the layouts that `Operands` gives.
void Loader::unpack(Operands& half) const {
  const Pass& pass = command_.pass();
  const Params& params = setup_.params;
  const Step& step = half.step;
  const std::uint8_t* bytes = bytes_.data();
  const auto take = [&](unsigned bytes_each, std::size_t count, Operand* to, std::size_t stride) {
    decode(bytes, bytes_each, count, to, stride);
    bytes += count * bytes_each;
  };
  const std::size_t maps = step.out.maps.count;
  const std::size_t pitch = lane_pitch(maps, params.format);
  if (step.new_weights) {
    half.weights.resize(step.terms * pitch);
    const std::size_t together = pitch == maps ? step.terms : 1;
    for (std::size_t term = 0; term < step.terms; term += together) {
      take(params.weight_bytes(), together * maps, &half.weights[term * pitch], 1);
    }
    half.biases.resize(step.closes ? maps : 0);
    take(sizeof(float), half.biases.size(), half.biases.data(), 1);
  }

  const Box inside = step.in.within(pass.input);
  half.input_pitch = pass.kind == Pass::Kind::depthwise ? pitch : step.in.maps.count;
  half.inputs.assign(
      step.in.pixels() * half.input_pitch,
      pass.window_pooling == Pooling::maximum ? -std::numeric_limits<Operand>::infinity() : 0);
  const std::size_t together =
      inside.columns.count == step.in.columns.count ? inside.rows.count : 1;
  for (std::size_t map = 0; map < inside.maps.count && inside.pixels() > 0; ++map) {
    for (std::size_t row = 0; row < inside.rows.count; row += together) {
      const std::size_t pixel =
          (inside.rows.first - step.in.rows.first + row) * step.in.columns.count +
          (inside.columns.first - step.in.columns.first);
      take(params.map_bytes(), together * inside.columns.count,
           &half.inputs[pixel * half.input_pitch + map], half.input_pitch);
    }
  }
  half.residual.resize(step.closes && pass.residual.maps > 0 ? step.out.size() : 0);
  take(params.map_bytes(), half.residual.size(), half.residual.data(), 1);
}

void Loader::end_step() {
  Operands& half = operands->push();
  const Step& step = half.step = steps_.step();
  if (setup_.values) {
    unpack(half);
  }
  const Pass& pass = command_.pass();
  const auto release = [&](RowPort& rows, const std::optional<RowTap>& tap, const MapView& view,
                           std::uint64_t row) {
    if (tap) {
      rows->release(tap->reader, (std::uint64_t{step.image} * view.height + row) * view.row_weight);
    }
  };
  release(input_rows, shape_.input, pass.input, step.keep_from);
  release(residual_rows, shape_.residual, pass.residual,
          step.ends_image ? pass.residual.height : step.rows_done);
  load_cycles_[command_.index] += clock().cycle() + 1 - loading_since_;
  steps_.advance();
  loading_ = false;
}

std::string Loader::waiting_for() const {
  if (steps_.done()) {
    return {};
  }
  if (loading_) {
    return "data from its DMA";
  }
  return operands->full() ? "a free half of the input buffer" : "rows from the stage before";
}

Probes Loader::probes() const {
  return {
      unsigned_probe("loading", 1, [this] { return loading_; }).as(Probe::Role::main),
      unsigned_probe("bytes_loaded", 32, [this] { return received_; }),
      unsigned_probe("full_halves", 2, [this] { return operands->level(); }).as(Probe::Role::main)};
}

}  // namespace esesim::dense

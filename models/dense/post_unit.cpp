#include "dense/post_unit.hpp"

#include "memory/aligned_block.hpp"

namespace esesim::dense {
namespace {

/// How much of a run goes to the DMA at once: about a burst. A run is cut only at multiples of the
/// burst's length, where the DMA would cut it anyway. A short head or tail stays with its
/// neighbour, since alone it would take up one of the queue's two slots.
std::uint64_t next_piece_bytes(const ByteRun& run, std::uint64_t burst_bytes) {
  const std::uint64_t half = burst_bytes / 2;
  const Address cut = (run.address + half + burst_bytes) & ~(burst_bytes - 1);
  return run.address + run.bytes <= cut + half ? run.bytes : cut - run.address;
}

}  // namespace

PostUnit::PostUnit(const sc_core::sc_module_name& name, const Clock& clock, const Setup& setup,
                   Initiator& memory)
    : Unit(name, clock), setup_(setup), memory_(memory), burst_bytes_(longest_block(setup.port)) {}

void PostUnit::end_of_elaboration() {
  results->wakes(*this);
  completed_writes->wakes(*this);
  writes->wakes(*this);
  if (output_rows.size() > 0) {
    output_rows->wakes(*this);
  }
}

Activity PostUnit::tick() {
  bool worked = false;
  if ((storing_ || take_tile()) && (direct_ || !writes->full())) {
    store();
    worked = true;
  }
  if (!sent_.empty() && completed_writes->read() >= sent_.front().writes) {
    retire();
    worked = true;
  }
  return worked ? Activity::worked : Activity::idle;
}

std::uint64_t PostUnit::row_count(const Step& step, std::uint64_t row) const {
  return std::uint64_t{step.image} * command->read().pass().output.height + row;
}

/// Computes all results of the next tile, if they have room. `store` then spends the time.
bool PostUnit::take_tile() {
  if (results->empty()) {
    return false;
  }
  const Command& given = command->read();
  const Pass& pass = given.pass();
  const Results& tile = results->front();
  const Box box = tile.step.stored(pass);
  if (output_rows.size() > 0 && !output_rows->has_room(row_count(tile.step, box.rows.end()))) {
    blocked_since_ = blocked_since_.value_or(clock().cycle());
    return false;
  }
  if (blocked_since_) {
    back_pressure_[given.index] += clock().cycle() - *blocked_since_;
    blocked_since_.reset();
  }
  const unsigned each = setup_.params.map_bytes();
  bytes_.resize(box.size() * each);
  std::uint64_t saturations = 0;
  for (std::size_t map = 0; setup_.values && map < box.maps.count; ++map) {
    encode(arithmetic_.compute(given, tile, map, saturations), each,
           &bytes_[map * box.pixels() * each]);
  }
  saturations_ += saturations;
  runs_.clear();
  add_runs(pass.output, tile.step.image, box, each, runs_);
  written_bytes_[given.index] += pass.output.on_chip ? 0 : bytes_.size();

  // The lanes read so many values for each result.
  double reads = static_cast<double>(pass.rows.pool) * pass.columns.pool;
  if (pass.kind == Pass::Kind::bypass) {
    reads *= static_cast<double>(pass.rows.window.kernel) * pass.columns.window.kernel;
  }
  direct_ = pass.output.on_chip || setup_.ideal_memory;
  bytes_per_cycle_ = setup_.params.post_lanes * each / reads;
  if (!direct_) {
    bytes_per_cycle_ = std::min(bytes_per_cycle_, setup_.write_bytes_per_cycle());
  }
  run_ = stored_bytes_ = 0;
  credit_bytes_ = 0;
  storing_ = true;
  return true;
}

/// Runs one cycle of the lanes. Results leave a whole run at a time, or about a burst at a time if
/// they go to the DMA.
void PostUnit::store() {
  ++post_cycles_[command->read().index];
  credit_bytes_ += bytes_per_cycle_;
  do {
    ByteRun& run = runs_[run_];
    const auto piece = std::span(bytes_).subspan(
        stored_bytes_, direct_ ? run.bytes : next_piece_bytes(run, burst_bytes_));
    if (credit_bytes_ < static_cast<double>(piece.size())) {
      return;
    }
    if (!direct_) {
      Write& write = writes->push();
      write.address = run.address;
      write.bytes.assign(piece.begin(), piece.end());
      ++writes_;
    } else if (setup_.values) {
      memory_.access_instantly(tlm::TLM_WRITE_COMMAND, run.address, piece);
    }
    credit_bytes_ -= static_cast<double>(piece.size());
    stored_bytes_ += piece.size();
    run = {run.address + piece.size(), run.bytes - piece.size()};
    run_ += run.bytes == 0 ? 1 : 0;
  } while (direct_ && run_ < runs_.size());
  if (run_ == runs_.size()) {
    sent_.push_back({writes_, results->front().step});
    results->pop();
    storing_ = false;
  }
}

/// Tells the row buffer and the sequencer that the oldest tile is in memory.
void PostUnit::retire() {
  const Step& step = sent_.front().step;
  const Pass& pass = command->read().pass();
  if (output_rows.size() > 0) {
    output_rows->written(
        row_count(step, step.ends_image ? pass.output.height : step.rows_done / pass.rows.pool));
  }
  if (step.ends_image) {
    image_ends_[step.image] = clock().cycle();
    images_done_ = step.image + 1;
  }
  if (step.ends_command) {
    finished_commands->write(command->read().serial);
    finished->arrive();
  }
  sent_.pop_front();
}

std::string PostUnit::waiting_for() const {
  if (blocked_since_) {
    return "room in the row buffer";
  }
  return storing_ || !sent_.empty() ? "its DMA to write" : "";
}

Probes PostUnit::probes() const {
  return {
      unsigned_probe("storing", 1, [this] { return storing_; }).as(Probe::Role::main),
      unsigned_probe("bytes_stored", 32, [this] { return stored_bytes_; }),
      unsigned_probe("full_halves", 2, [this] { return results->level(); }).as(Probe::Role::main),
      unsigned_probe("back_pressure", 1, [this] { return blocked_since_.has_value(); }),
      unsigned_probe("buffered_rows", 32,
                     [this] { return output_rows.size() > 0 ? output_rows->level() : 0; })};
}

}  // namespace esesim::dense

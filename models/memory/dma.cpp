#include "memory/dma.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "memory/aligned_block.hpp"

namespace esesim {
namespace {

/// To read part of a DRAM burst takes as long as to read all of it. The DMA takes a burst to be a
/// word of its port, within these bounds: those of DRAM on buses of 64 and 1,024 bits.
constexpr std::uint64_t usual_dram_burst_bytes = 64;
constexpr std::uint64_t longest_dram_burst_bytes = 1024;

}  // namespace

Dma::Dma(const sc_core::sc_module_name& name, const Clock& clock, const DmaParams& params)
    : Unit(name, clock),
      port("socket", [this] { wake(); }),
      params_(params),
      burst_bytes_(longest_block(params)),
      line_bytes_(
          std::min(burst_bytes_, std::clamp(std::uint64_t{params.word_bytes()},
                                            usual_dram_burst_bytes, longest_dram_burst_bytes))) {
  params_.burst_words = static_cast<unsigned>(burst_bytes_ / params.word_bytes());
  writes.wakes(*this);
}

void Dma::serve(StreamBuffer& stream) {
  streams_.push_back(&stream);
  stream.filled_by(*this);
}

Activity Dma::tick() {
  bool worked = pass_read_word();
  worked |= retire_write();
  worked |= take_write_word();
  worked |= request_read();
  if (const bool now_quiet = reads_.empty() && write_bursts_.empty(); now_quiet != quiet.read()) {
    quiet.write(now_quiet);
  }
  if (worked) {
    return Activity::worked;
  }
  return answer_due() ? Activity::stalled : Activity::idle;
}

/// The target has answered with a time that is still to pass, so it will not wake us again.
bool Dma::answer_due() const {
  const auto due = [](const auto& bursts) {
    return !bursts.empty() && bursts.front().request->answered_at != UINT64_MAX;
  };
  return port.acceptance_due() || due(reads_) || due(write_bursts_);
}

bool Dma::pass_read_word() {
  if (reads_.empty() || !port.answered(*reads_.front().request)) {
    return false;
  }
  ReadBurst& burst = reads_.front();
  if (!burst.wanted.empty()) {
    const auto [before_wrap, after_wrap] = burst.places;
    std::copy_n(burst.wanted.data(), before_wrap.size(), before_wrap.data());
    std::copy_n(burst.wanted.data() + before_wrap.size(), after_wrap.size(), after_wrap.data());
    burst.wanted = {};
  }
  if (burst.words > 0) {
    burst.stream->deliver(1);
    --burst.words;
    --read_words_in_flight_;
    ++counters_.read_words;
    read_word_.fire(clock());
  }
  if (burst.words == 0) {
    burst.request->release();
    reads_.pop_front();
  }
  return true;
}

bool Dma::take_write_word() {
  if (writes.empty()) {
    return false;
  }
  Write& write = writes.front();
  if (write.instant) {
    port.access_instantly(tlm::TLM_WRITE_COMMAND, write.address, write.bytes);
    complete_write(write.on_complete);
    writes.pop();
    return true;
  }
  const std::uint64_t word_bytes = params_.word_bytes();
  const bool takes = gathered_bytes_ < std::min(write.bytes.size(), sent_bytes_ + burst_bytes_) &&
                     write_words_in_flight_ < params_.fifo_words;
  if (takes) {
    gathered_bytes_ += word_bytes;
    ++write_words_in_flight_;
    ++counters_.written_words;
    write_word_.fire(clock());
  }
  const AlignedBlock block = first_block_within(write.address + sent_bytes_,
                                                write.address + write.bytes.size(), burst_bytes_);
  if (gathered_bytes_ < sent_bytes_ + block.bytes || !port.can_send()) {
    return takes;
  }
  Initiator::Request& request = port.allocate();
  const auto bytes = std::span(write.bytes).subspan(sent_bytes_, block.bytes);
  request.data.assign(bytes.begin(), bytes.end());
  port.send(request, tlm::TLM_WRITE_COMMAND, block.address, request.data);
  const std::uint64_t words_before = ceil_div(sent_bytes_, word_bytes);
  sent_bytes_ += block.bytes;
  write_bursts_.push_back({&request, ceil_div(sent_bytes_, word_bytes) - words_before});
  if (sent_bytes_ == write.bytes.size()) {
    write_bursts_.back().ends_write = true;
    write_bursts_.back().on_complete = write.on_complete;
    sent_bytes_ = gathered_bytes_ = 0;
    writes.pop();
  }
  return true;
}

bool Dma::retire_write() {
  if (write_bursts_.empty() || !port.answered(*write_bursts_.front().request)) {
    return false;
  }
  const WriteBurst& burst = write_bursts_.front();
  write_words_in_flight_ -= burst.words;
  if (burst.ends_write) {
    complete_write(burst.on_complete);
  }
  burst.request->release();
  write_bursts_.pop_front();
  return true;
}

void Dma::complete_write(const std::function<void()>& on_complete) {
  completed_writes.write(++completed_);
  if (on_complete) {
    on_complete();
  }
}

const Segment* Dma::fetchable(const StreamBuffer& stream) const {
  const auto& segment = stream.wanted();
  return stream.room() > 0 && segment && segment->after_writes <= completed_ ? &*segment : nullptr;
}

/// Streams take turns.
bool Dma::request_read() {
  bool worked = false;
  std::size_t index = turn_;
  for (std::size_t tried = 0; tried < streams_.size(); ++tried) {
    StreamBuffer& stream = *streams_[index];
    index = index + 1 == streams_.size() ? 0 : index + 1;
    if (stream.instant()) {
      worked |= fill_instantly(stream);
      continue;
    }
    if (read_words_in_flight_ + params_.burst_words > params_.fifo_words || !port.can_send()) {
      continue;
    }
    if (const Segment* segment = fetchable(stream);
        segment != nullptr && request_block(stream, *segment)) {
      turn_ = index;
      worked = true;
    }
  }
  return worked;
}

bool Dma::fill_instantly(StreamBuffer& stream) {
  bool filled = false;
  while (const Segment* segment = fetchable(stream)) {
    const Address address = segment->address;
    const auto bytes = stream.reserve(UINT64_MAX);
    port.access_instantly(tlm::TLM_READ_COMMAND, address, bytes);
    stream.deliver(ceil_div(bytes.size(), params_.word_bytes()));
    filled = true;
  }
  return filled;
}

/// A stream waits for room for a whole block, unless it has nothing on the way.
bool Dma::request_block(StreamBuffer& stream, const Segment& segment) {
  const Address first = segment.address;
  Address end = first + segment.bytes;
  AlignedBlock block = first_block_around(first, end, burst_bytes_, line_bytes_);
  if (first + stream.room() < std::min(end, block.end())) {
    if (stream.in_flight()) {
      return false;
    }
    end = first + stream.room();
    block = first_block_around(first, end, burst_bytes_, line_bytes_);
  }
  const std::uint64_t count = std::min(end, block.end()) - first;
  const std::uint64_t words_before = stream.reserved_words();
  std::array<std::span<std::uint8_t>, 2> places = {stream.reserve(count)};
  if (places[0].size() < count) {
    places[1] = stream.reserve(count - places[0].size());
  }
  Initiator::Request& request = port.allocate();
  request.data.resize(block.bytes);
  port.send(request, tlm::TLM_READ_COMMAND, block.address, request.data);
  reads_.push_back({&request, &stream, stream.reserved_words() - words_before,
                    std::span(request.data).subspan(first - block.address, count), places});
  read_words_in_flight_ += reads_.back().words;
  return true;
}

std::string Dma::waiting_for() const {
  if (!reads_.empty() || !write_bursts_.empty()) {
    return fmt::format("the memory to answer {} reads and {} writes", reads_.size(),
                       write_bursts_.size());
  }
  for (const StreamBuffer* stream : streams_) {
    if (stream->wanted()) {
      return fmt::format("{} {}", stream->room() == 0 ? "room in" : "writes that feed",
                         stream->basename());
    }
  }
  return {};
}

Probes Dma::probes() const {
  return {
      unsigned_probe("read_word", 1, [this] { return read_word_.high(clock()); }),
      unsigned_probe("write_word", 1, [this] { return write_word_.high(clock()); }),
      unsigned_probe("reads_in_flight", 17, [this] { return read_words_in_flight_; }),
      unsigned_probe("writes_in_flight", 17, [this] { return write_words_in_flight_; }),
  };
}

}  // namespace esesim

#include "memory/dma.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace esesim {

Dma::Dma(const sc_core::sc_module_name& name, const Clock& clock, const DmaParams& params)
    : Unit(name, clock), port("socket", [this] { wake(); }), params_(params) {
  params_.burst_words = std::min(params.burst_words, params.fifo_words);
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
  const auto due = [](const std::deque<Burst>& bursts) {
    return !bursts.empty() && bursts.front().request->answered_at != UINT64_MAX;
  };
  return port.acceptance_due() || due(reads_) || due(write_bursts_);
}

bool Dma::pass_read_word() {
  if (reads_.empty() || !port.answered(*reads_.front().request)) {
    return false;
  }
  Burst& burst = reads_.front();
  burst.stream->deliver(1);
  --read_words_in_flight_;
  ++counters_.read_words;
  read_word_.fire(clock());
  if (--burst.words == 0) {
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
  const std::uint64_t burst_bytes =
      std::min(params_.burst_words * word_bytes, write.bytes.size() - sent_bytes_);
  const bool takes = gathered_bytes_ < burst_bytes && write_words_in_flight_ < params_.fifo_words;
  if (takes) {
    gathered_bytes_ += word_bytes;
    ++write_words_in_flight_;
    ++counters_.written_words;
    write_word_.fire(clock());
  }
  if (gathered_bytes_ < burst_bytes || !port.can_send()) {
    return takes;
  }
  Initiator::Request& request = port.allocate();
  const auto bytes = std::span(write.bytes).subspan(sent_bytes_, burst_bytes);
  request.data.assign(bytes.begin(), bytes.end());
  port.send(request, tlm::TLM_WRITE_COMMAND, write.address + sent_bytes_, request.data);
  write_bursts_.push_back({&request, std::exchange(gathered_bytes_, 0) / word_bytes});
  sent_bytes_ += burst_bytes;
  if (sent_bytes_ == write.bytes.size()) {
    write_bursts_.back().ends_write = true;
    write_bursts_.back().on_complete = write.on_complete;
    sent_bytes_ = 0;
    writes.pop();
  }
  return true;
}

bool Dma::retire_write() {
  if (write_bursts_.empty() || !port.answered(*write_bursts_.front().request)) {
    return false;
  }
  const Burst& burst = write_bursts_.front();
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

/// Streams take turns. One waits for room for a whole burst, unless it has nothing on the way.
bool Dma::request_read() {
  const std::uint64_t word_bytes = params_.word_bytes();
  const std::uint64_t burst_bytes = params_.burst_words * word_bytes;
  const auto wanted = [this](const StreamBuffer& stream) -> const Segment* {
    const auto& segment = stream.wanted();
    return stream.room() > 0 && segment && segment->after_writes <= completed_ ? &*segment
                                                                               : nullptr;
  };
  bool worked = false;
  std::size_t index = turn_;
  for (std::size_t tried = 0; tried < streams_.size(); ++tried) {
    StreamBuffer& stream = *streams_[index];
    index = index + 1 == streams_.size() ? 0 : index + 1;
    const Segment* segment = wanted(stream);
    for (; segment != nullptr && stream.instant(); segment = wanted(stream)) {
      const Address address = segment->address;
      const auto bytes = stream.reserve(UINT64_MAX);
      port.access_instantly(tlm::TLM_READ_COMMAND, address, bytes);
      stream.deliver(ceil_div(bytes.size(), word_bytes));
      worked = true;
    }
    if (segment == nullptr || read_words_in_flight_ + params_.burst_words > params_.fifo_words ||
        (stream.room() < std::min(burst_bytes, segment->bytes) && stream.in_flight()) ||
        !port.can_send()) {
      continue;
    }
    const Address address = segment->address;
    const auto bytes = stream.reserve(burst_bytes);
    Initiator::Request& request = port.allocate();
    port.send(request, tlm::TLM_READ_COMMAND, address, bytes);
    reads_.push_back({&request, ceil_div(bytes.size(), word_bytes), &stream});
    read_words_in_flight_ += reads_.back().words;
    turn_ = index;
    worked = true;
  }
  return worked;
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

#include "memory/ddr3_controller.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

namespace esesim {
namespace {

/// A steady flow of reads holds a write back for no longer than this.
constexpr DramClock write_patience = 1024;

}  // namespace

Ddr3Controller::Ddr3Controller(const Ddr3Params& params)
    : timing_(params),
      device_(timing_),
      queue_depth_(params.queue_depth),
      refresh_due_(timing_.trefi) {
  plan();
}

void Ddr3Controller::enqueue(std::uint32_t tag, bool write, Address address, unsigned bursts) {
  const Address page = address >> std::countr_zero(timing_.row_bytes);
  const auto bank = static_cast<unsigned>(page % Ddr3Timing::banks);
  Queue& target = queue(write);
  target.banks[bank].push_back(
      {arrivals_++, present_, static_cast<std::uint32_t>(page / Ddr3Timing::banks), bursts, tag});
  target.busy_banks |= 1U << bank;
  target.requests += 1;
  target.bursts += bursts;
  plan();
}

void Ddr3Controller::run_until(DramClock clock) {
  while (next_.clock <= clock) {
    present_ = next_.clock;
    const std::size_t requests = queue(writing_).requests;
    issue();
    next_.clock = device_.earliest(next_.op, next_.bank);
    if (!streaming_ || queue(writing_).requests != requests || next_.clock >= refresh_due_) {
      plan();
    }
  }
  present_ = std::max(present_, clock);
}

unsigned Ddr3Controller::data_delay(bool write) const {
  return (write ? timing_.cwl : timing_.cl) + Ddr3Timing::burst_clocks;
}

DramClock Ddr3Controller::earliest_end() const {
  DramClock end = never;
  for (const bool write : {false, true}) {
    const Queue& pending = queue(write);
    if (pending.requests == 0) {
      continue;
    }
    std::uint32_t fewest = pending.bursts == pending.requests ? 1 : UINT32_MAX;
    for (unsigned banks = pending.busy_banks; banks != 0 && fewest > 1; banks &= banks - 1) {
      for (const Request& request : pending.banks[std::countr_zero(banks)]) {
        fewest = std::min(fewest, request.bursts);
      }
    }
    end = std::min(end, next_.clock + DramClock{fewest - 1} * timing_.tccd + data_delay(write));
  }
  return end;
}

bool Ddr3Controller::write_overdue() const {
  const Queue& writes = queue(true);
  for (unsigned banks = writes.busy_banks; banks != 0; banks &= banks - 1) {
    if (writes.banks[std::countr_zero(banks)].front().arrival + write_patience <= present_) {
      return true;
    }
  }
  return false;
}

/// Turning the bus around is slow, so writes wait until three quarters of a queue's worth have
/// gathered and are then drained to one quarter.
void Ddr3Controller::choose_direction() {
  const std::size_t writes = queue(true).bursts;
  const std::size_t threshold = queue_depth_ * (writing_ ? 1 : 3) / 4;
  writing_ = writes > 0 && (queue(false).requests == 0 || writes > threshold || write_overdue());
}

/// Finds the command that can issue first. Among equals a burst wins, then the oldest request.
void Ddr3Controller::plan() {
  choose_direction();
  const Queue& pending = queue(writing_);
  const DramOp burst_op = writing_ ? DramOp::write : DramOp::read;
  auto best = std::tuple(never, true, std::uint64_t{0});
  std::uint64_t oldest = UINT64_MAX;
  streaming_ = queue(!writing_).requests == 0;
  for (unsigned banks = pending.busy_banks; banks != 0; banks &= banks - 1) {
    const auto bank = static_cast<unsigned>(std::countr_zero(banks));
    const std::vector<Request>& requests = pending.banks[bank];
    const std::uint32_t open_row = device_.open_row(bank);
    std::size_t chosen = 0;
    DramOp op = DramOp::activate;
    if (open_row != Ddr3Device::closed) {
      const auto hit = std::ranges::find(requests, open_row, &Request::row);
      op = hit == requests.end() ? DramOp::precharge : burst_op;
      chosen = hit == requests.end() ? 0 : static_cast<std::size_t>(hit - requests.begin());
    }
    streaming_ &= op == burst_op;
    oldest = std::min(oldest, requests[chosen].age);
    const DramClock clock = std::max(device_.earliest(op, bank), present_ + 1);
    if (const auto rank = std::tuple(clock, op != burst_op, requests[chosen].age); rank < best) {
      best = rank;
      next_ = {clock, op, bank, requests[chosen].row};
      next_request_ = chosen;
    }
  }
  streaming_ &= std::get<2>(best) == oldest && std::get<0>(best) < refresh_due_;
  if (std::get<0>(best) >= refresh_due_) {
    const DramOp op = device_.open_banks() > 0 ? DramOp::precharge_all : DramOp::refresh;
    next_ = {std::max({device_.earliest(op, 0), refresh_due_, present_ + 1}), op};
  }
}

void Ddr3Controller::issue() {
  (device_.open_banks() > 0 ? counters_.open_clocks : counters_.closed_clocks) +=
      present_ - state_since_;
  state_since_ = present_;
  device_.issue(next_);
  if (on_command) {
    on_command(next_);
  }
  if (next_.op == DramOp::read || next_.op == DramOp::write) {
    serve_burst();
  } else if (next_.op == DramOp::activate) {
    ++counters_.activates;
    fresh_rows_ |= 1U << next_.bank;
  } else if (next_.op == DramOp::refresh) {
    ++counters_.refreshes;
    refresh_due_ += timing_.trefi;
  }
}

void Ddr3Controller::serve_burst() {
  const unsigned bank_bit = 1U << next_.bank;
  ++(writing_ ? counters_.write_bursts : counters_.read_bursts);
  ++((fresh_rows_ & bank_bit) != 0 ? counters_.row_misses : counters_.row_hits);
  fresh_rows_ &= ~bank_bit;

  Queue& pending = queue(writing_);
  std::vector<Request>& requests = pending.banks[next_.bank];
  --pending.bursts;
  if (--requests[next_request_].bursts > 0) {
    return;
  }
  on_served(requests[next_request_].tag, present_ + data_delay(writing_));
  requests.erase(requests.begin() + static_cast<std::ptrdiff_t>(next_request_));
  --pending.requests;
  if (requests.empty()) {
    pending.busy_banks &= ~bank_bit;
  }
}

Ddr3Counters Ddr3Controller::counters() const {
  Ddr3Counters counters = counters_;
  (device_.open_banks() > 0 ? counters.open_clocks : counters.closed_clocks) +=
      present_ - state_since_;
  return counters;
}

}  // namespace esesim

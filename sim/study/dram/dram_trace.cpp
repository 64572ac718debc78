#include "study/dram/dram_replay.hpp"

#include <cmath>
#include <memory>

#include "memory/dram_spec.hpp"
#include "study/dram/trace_line.hpp"
#include "support/line_reader.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

/// Turns a trace's lines into requests of 64 bytes within the memory, with times in picoseconds.
class DramTraceReader {
 public:
  DramTraceReader(const Path& path, const DramParams& memory, TraceOptions options)
      : lines_(path, {.line_bytes = max_line_bytes}),
        memory_(memory),
        capacity_bytes_(memory.capacity_bytes()),
        cycle_ps_(options.clock_mhz ? 1e6 / *options.clock_mhz
                                    : static_cast<double>(dram_spec(memory).tck_ps)),
        wrap_(options.wrap),
        relative_(lower_case(without_compression(path).extension().string()) == ".rstl") {}

  std::size_t read(std::span<TraceRequest> batch) {
    return lines_.with_place([&] {
      std::size_t count = 0;
      while (count < batch.size() && (requests_left_ > 0 || read_line())) {
        batch[count++] = next_;
        --requests_left_;
        // A line of many bytes gives further requests, which follow the first without a time.
        next_ = {(next_.address + TraceRequest::bytes) & (capacity_bytes_ - 1), next_.write};
      }
      if (!any_request_) {
        refuse("there is no line like '0x1F40 R' or '0x1F40 W'");
      }
      return count;
    });
  }

  [[nodiscard]] const LineReader& lines() const { return lines_; }

 private:
  static constexpr std::size_t max_line_bytes = std::size_t{1} << 16U;
  /// An idle memory is still refreshed, so even waiting takes time to simulate.
  static constexpr double max_time_s = 100;

  /// Reads on to the next line with a request, and returns false at the end of the file.
  bool read_line() {
    while (const std::optional<std::string_view> text = lines_.next()) {
      if (const std::optional<TraceLine> line = parser_.parse(*text)) {
        next_ = {address_in_memory(*line), line->write, relative_, time_ps(line->cycle)};
        requests_left_ =
            ceil_div(line->address % TraceRequest::bytes + line->bytes, TraceRequest::bytes);
        any_request_ = true;
        return true;
      }
    }
    return false;
  }

  [[nodiscard]] Address address_in_memory(const TraceLine& line) const {
    const auto fits = [&](std::uint64_t capacity) {
      return line.address < capacity && line.bytes <= capacity - line.address;
    };
    if (fits(capacity_bytes_)) {
      return line.address;
    }
    if (!wrap_) {
      DramParams largest = memory_;
      largest.chip_gbit = 8;
      refuse(
          "the request at {:#x} is beyond the memory's {} MiB; {}--wrap drops the high bits of "
          "addresses",
          line.address, capacity_bytes_ >> 20U,
          fits(largest.capacity_bytes()) ? "--set memory.chip_gbit=8 makes room, or " : "");
    }
    return line.address % capacity_bytes_;
  }

  std::uint64_t time_ps(std::uint64_t cycle) {
    if (cycle == 0) {
      return 0;
    }
    const double time = static_cast<double>(cycle) * cycle_ps_;
    reached_ps_ = relative_ ? reached_ps_ + time : time;
    if (reached_ps_ > max_time_s * 1e12) {
      refuse("cycle {} is past the limit of {} s; --trace-clock-mhz gives the clock that it counts",
             with_commas(cycle), max_time_s);
    }
    return static_cast<std::uint64_t>(std::llround(time));
  }

  LineReader lines_;
  TraceLineParser parser_;
  DramParams memory_;
  std::uint64_t capacity_bytes_;  ///< a power of two
  double cycle_ps_;
  bool wrap_;
  /// Whether each time counts from the request before. DRAMSys marks such a trace as .rstl.
  bool relative_;
  double reached_ps_ = 0;
  TraceRequest next_;
  std::uint64_t requests_left_ = 0;  ///< those that the last line still gives, with `next_`
  bool any_request_ = false;
};

}  // namespace

RequestSource read_dram_trace(const Path& path, const DramParams& memory, TraceOptions options,
                              std::function<void(double)> on_progress) {
  const auto reader = std::make_shared<DramTraceReader>(path, memory, options);
  return [reader, on_progress = std::move(on_progress)](std::span<TraceRequest> batch) {
    const std::size_t count = reader->read(batch);
    if (const LineReader& lines = reader->lines(); on_progress && lines.stored_bytes() > 0) {
      on_progress(static_cast<double>(lines.stored_bytes_read()) /
                  static_cast<double>(lines.stored_bytes()));
    }
    return count;
  };
}

}  // namespace esesim

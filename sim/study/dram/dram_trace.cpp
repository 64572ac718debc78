#include "study/dram/dram_trace.hpp"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <memory>
#include <optional>

#include "support/error.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

/// Takes the first field off a line. Spaces, tabs, commas, semicolons and quotes divide fields,
/// and `#` starts a comment.
std::string_view take_trace_field(std::string_view& line) {
  const auto divides = [](char c) {
    return c == ' ' || c == '\t' || c == ',' || c == ';' || c == '"';
  };
  std::size_t start = 0;
  while (start < line.size() && divides(line[start])) {
    ++start;
  }
  std::size_t end = start;
  while (end < line.size() && !divides(line[end]) && line[end] != '#') {
    ++end;
  }
  const std::string_view field = line.substr(start, end - start);
  line.remove_prefix(end);
  return field;
}

/// Whether a field says to write, if it names a direction at all.
std::optional<bool> trace_direction(std::string_view field) {
  if (field == "R" || field == "W") {
    return field == "W";
  }
  const std::string word = lower_case(field);
  if (word == "r" || word == "read" || word == "w" || word == "write") {
    return word[0] == 'w';
  }
  return std::nullopt;
}

class DramTraceReader {
 public:
  DramTraceReader(const Path& path, std::uint64_t capacity_bytes)
      : path_(path), file_(open_input(path)), capacity_bytes_(capacity_bytes) {
    refill();
    start_ = text_.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  }

  std::size_t read(std::span<TraceRequest> batch) {
    std::size_t count = 0;
    for (std::string_view line; count < batch.size() && next_line(line);) {
      count += parse(line, batch[count]) ? 1 : 0;
    }
    if (!any_request_) {
      refuse("{} has no line like '0x1F40 R' or '0x1F40 W'; a trace is UTF-8 text", path_.string());
    }
    return count;
  }

  [[nodiscard]] std::uint64_t bytes_read() const { return bytes_read_; }

 private:
  static constexpr std::size_t chunk_bytes = std::size_t{1} << 16U;
  static constexpr std::size_t longest_line = 4096;

  void refill() {
    text_.erase(0, std::exchange(start_, 0));
    const std::size_t kept = text_.size();
    text_.resize(kept + chunk_bytes);
    const auto count = static_cast<std::size_t>(file_.read(&text_[kept], chunk_bytes).gcount());
    if (file_.bad()) {
      refuse("cannot read {}: {}", path_.string(), std::strerror(errno));
    }
    text_.resize(kept + count);
    bytes_read_ += count;
  }

  /// A line ends in LF, CR LF or CR.
  bool next_line(std::string_view& line) {
    if (text_.size() - start_ < longest_line + 2 && !file_.eof()) {
      refill();
    }
    const std::string_view rest = std::string_view(text_).substr(start_);
    std::size_t end = 0;
    while (end < rest.size() && rest[end] != '\n' && rest[end] != '\r') {
      ++end;
    }
    ++line_number_;
    if (end > longest_line) {
      fail(fmt::format("the line is longer than {} bytes", longest_line));
    }
    line = rest.substr(0, end);
    start_ += std::min(rest.size(), end + (rest.substr(end).starts_with("\r\n") ? 2 : 1));
    return !rest.empty();
  }

  /// False for a line with no request.
  bool parse(std::string_view line, TraceRequest& request) {
    const std::string_view address = take_trace_field(line);
    if (address.empty()) {
      return false;
    }
    const std::string_view direction = take_trace_field(line);
    const std::optional<bool> write = trace_direction(direction);
    const bool prefixed = address.starts_with("0x") || address.starts_with("0X");
    if (!any_request_ && !write && address.find_first_of("0123456789") == std::string_view::npos &&
        !trace_direction(address)) {
      return false;  // a heading
    }
    const char* const last = address.data() + address.size();
    const auto [end, error] =
        std::from_chars(address.data() + (prefixed ? 2 : 0), last, request.address, 16);
    if (!prefixed || end != last || error == std::errc::invalid_argument) {
      fail(fmt::format("a line starts with a hexadecimal address such as 0x1F40, not '{:.40}'",
                       address));
    }
    if (error != std::errc() || request.address >= capacity_bytes_) {
      fail(fmt::format(
          "{:.40} is beyond the memory's {} MiB; memory.chip_gbit and memory.bus_bits set its size",
          address, capacity_bytes_ >> 20U));
    }
    if (!write) {
      fail(fmt::format("R or W must follow the address, not '{:.40}'", direction));
    }
    if (const std::string_view extra = take_trace_field(line); !extra.empty()) {
      fail(fmt::format("'{:.40}' follows the R or W, but a trace has no times, sizes or data",
                       extra));
    }
    request.write = write.value_or(false);
    any_request_ = true;
    return true;
  }

  [[noreturn]] void fail(const std::string& cause) const {
    refuse("{}:{}: {}", path_.string(), line_number_, printable(cause));
  }

  Path path_;
  std::ifstream file_;
  std::uint64_t capacity_bytes_;
  std::string text_;
  std::size_t start_ = 0;  ///< of the next line in `text_`
  std::uint64_t bytes_read_ = 0;
  std::uint64_t line_number_ = 0;
  bool any_request_ = false;
};

}  // namespace

RequestSource read_dram_trace(const Path& path, std::uint64_t capacity_bytes,
                              std::function<void(double)> on_progress) {
  const auto reader = std::make_shared<DramTraceReader>(path, capacity_bytes);
  std::error_code no_size;
  const auto size = static_cast<double>(std::filesystem::file_size(path, no_size));
  if (no_size) {
    on_progress = nullptr;
  }
  return [reader, size, on_progress = std::move(on_progress)](std::span<TraceRequest> batch) {
    const std::size_t count = reader->read(batch);
    if (on_progress) {
      on_progress(static_cast<double>(reader->bytes_read()) / size);
    }
    return count;
  };
}

}  // namespace esesim

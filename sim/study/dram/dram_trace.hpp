#pragma once

#include <optional>

#include "memory/params.hpp"
#include "memory/trace_player.hpp"
#include "support/files.hpp"

namespace esesim {

struct TraceOptions {
  /// The clock whose cycles the trace's times count, if it is not the memory's.
  std::optional<double> clock_mhz = std::nullopt;
  /// If set, an address beyond the memory is taken modulo its size, and not refused.
  bool wrap = false;
};

/// Streams a file of the lines that `TraceLineParser` takes. A refusal gives the file and the line.
/// `on_progress` gets the share of the file that has been read, if its size is known.
RequestSource read_dram_trace(const Path& path, const DramParams& memory, TraceOptions options,
                              std::function<void(double)> on_progress = {});

}  // namespace esesim

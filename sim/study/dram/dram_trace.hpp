#pragma once

#include <optional>

#include "memory/params.hpp"
#include "memory/request_source.hpp"
#include "support/files.hpp"

namespace esesim {

struct TraceOptions {
  std::optional<double> clock_mhz = std::nullopt;  ///< that its times count, if not the memory's
  bool wrap = false;  ///< addresses are taken modulo the memory's size, and not refused beyond it
};

/// Streams a file of the lines that `TraceLineParser` takes. The source refuses by file and line.
/// `on_progress` gets the share of the file that has been read, if its size is known.
RequestSource read_dram_trace(const Path& path, const DramParams& memory, TraceOptions options,
                              std::function<void(double)> on_progress = {});

}  // namespace esesim

#pragma once

#include "memory/request_source.hpp"
#include "support/files.hpp"

namespace esesim {

/// Streams a file of `0xADDRESS R` and `0xADDRESS W` lines. The source refuses, by line, anything
/// else but blanks, comments and a heading, and addresses from `capacity_bytes` up.
/// `on_progress` gets the share of the file that has been read, if its size is known.
RequestSource read_dram_trace(const Path& path, std::uint64_t capacity_bytes,
                              std::function<void(double)> on_progress = {});

}  // namespace esesim

#pragma once

#include "netlist/board_result.hpp"
#include "support/output_file.hpp"

namespace esesim {

/// Writes the requests that one memory accepts, in order, as a trace for `esesim dram`: a line for
/// each 64 bytes that a request touches. Counts those in `lines`.
std::unique_ptr<Observer> trace_requests(Board& board, std::size_t memory, OutputFile& file,
                                         std::uint64_t& lines);

}  // namespace esesim

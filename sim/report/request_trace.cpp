#include "report/request_trace.hpp"

#include "netlist/board.hpp"
#include "support/error.hpp"

namespace esesim {

std::unique_ptr<Observer> trace_requests(Board& board, std::size_t memory, OutputFile& file,
                                         std::uint64_t& lines) {
  if (memory >= board.memories().size()) {
    refuse("--dram-trace takes a file for each memory, and this design has {}",
           board.memories().size());
  }
  board.memories()[memory]->on_request = [&file, &lines](const Payload& request) {
    constexpr Address line_bytes = 64;
    const Address end = request.get_address() + request.get_data_length();
    for (Address line = request.get_address() / line_bytes * line_bytes; line < end;
         line += line_bytes) {
      file.write(fmt::format("0x{:x} {}\n", line, request.is_write() ? 'W' : 'R'));
      ++lines;
    }
  };
  return std::make_unique<Observer>();
}

}  // namespace esesim

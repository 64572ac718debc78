#include "rtl/peer.hpp"

#include <Vpeer.h>

#include "rtl/channel_driver.hpp"
#include "support/stopwatch.hpp"

namespace esesim::test {
namespace {

/// Runs one product, and returns the cycles that it took.
Cycle multiply_on_peer(ChannelDriver<Vpeer>& channel, std::span<const Value> vector) {
  Vpeer& pins = channel.pins;
  pins.start = 1;
  channel.tick();
  Cycle cycles = 1;
  for (std::size_t column = 0; pins.done == 0; ++cycles) {
    pins.act_valid = column < vector.size() ? 1 : 0;
    if (pins.act_valid != 0) {
      pins.act_column = column;
      pins.act_value = vector[column];
      pins.act_last = column + 1 == vector.size() ? 1 : 0;
      column += pins.act_ready;
    }
    channel.tick();
  }
  return cycles;
}

}  // namespace

PeerRun run_rtl_peer(unsigned products) {
  constexpr std::size_t rows = 1024;
  constexpr std::size_t columns = 512;
  sparse::Setup setup;
  setup.ideal_memory = true;
  setup.params.format.pointer_bits = 11;  // the Verilog's default
  Random random(1, "peer");
  const TestMatrix matrix(random_pattern(rows, columns, random, [](auto, auto) { return 0.105F; }),
                          setup, random);
  std::vector<Value> vector(columns);
  std::ranges::generate(vector, [&] { return random_value(random, 16); });

  ChannelDriver<Vpeer> channel(setup.params);
  channel.prepare(matrix);
  for (std::size_t row = 0; row < matrix.entry_rows(); ++row) {
    channel.write_entries(matrix, row);
    if (row < matrix.pointer_rows()) {
      channel.write_pointers(matrix, row);
    }
    channel.tick();
  }

  PeerRun run;
  const Stopwatch stopwatch;
  for (unsigned product = 0; product < products; ++product) {
    run.pe_cycles += setup.params.pes * multiply_on_peer(channel, vector);
  }
  run.cpu_s = stopwatch.seconds();

  channel.tick();  // the last write
  std::vector<std::int64_t> expected = matrix.times(vector);
  std::ranges::for_each(expected, [=](std::int64_t& sum) { sum *= products; });
  require(channel.drain(rows) == expected, "the Verilog channel's sums are wrong");
  return run;
}

}  // namespace esesim::test

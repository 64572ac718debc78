#include "cost/dram_energy.hpp"

#include <string>

#include "config/source.hpp"

namespace esesim {

double dram_energy_uj(const Ddr3Params& params, const Ddr3Counters& counts) {
  const Yaml chip = read_source({"cost", "configs/costs"}, "ddr3");
  const Yaml& currents = chip.at("milliamps").at("x" + std::to_string(params.chip_bits));
  const auto ma = [&](const char* current) { return currents.at(current).real(0, 1e4); };
  const auto times = [](std::uint64_t count, double charge) {
    return static_cast<double>(count) * charge;
  };
  const Ddr3Timing t(params);
  const double open = ma("idd3n");
  const double closed = ma("idd2n");
  const double ma_clocks =
      times(counts.open_clocks, open) + times(counts.closed_clocks, closed) +
      times(counts.activates, ma("idd0") * t.trc - open * t.tras - closed * (t.trc - t.tras)) +
      times(counts.read_bursts, (ma("idd4r") - open) * Ddr3Timing::burst_clocks) +
      times(counts.write_bursts, (ma("idd4w") - open) * Ddr3Timing::burst_clocks) +
      times(counts.refreshes, (ma("idd5") - closed) * t.trfc);
  const unsigned chips = params.bus_bits / params.chip_bits;
  return ma_clocks * t.tck_ps * chip.at("volts").real(0, 10) * chips / 1e9;
}

}  // namespace esesim

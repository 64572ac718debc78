// The DRAM standards. To add one, write a function like `describe_ddr3` and give it a row in the
// table at the end.
#include <array>
#include <bit>

#include "common/types.hpp"
#include "memory/dram_spec.hpp"

namespace esesim {
namespace {

DramSpec describe_ddr3(const DramParams& params, std::size_t grade) {
  using enum DramOp;
  using enum DramSpec::Scope;
  using Field = DramSpec::Field;

  // The timings are in clocks, under their JEDEC names, as the configurations of Ramulator,
  // DRAMsim3, DRAMSys and gem5 give them.
  struct Timings {
    unsigned tck_ps, cl, cwl, trcd, trp, tras, trc, twr, twtr, trtp, trefi;
    std::array<unsigned, 2> trrd, tfaw;  // for chips with pages of 1 KB and of 2 KB
  };
  constexpr std::array<Timings, 3> grades = {{
      {1875, 7, 6, 7, 7, 20, 27, 8, 4, 4, 4160, {4, 6}, {20, 27}},
      {1500, 9, 7, 9, 9, 24, 33, 10, 5, 5, 5200, {4, 5}, {20, 30}},
      {1250, 11, 8, 11, 11, 28, 39, 12, 6, 6, 6240, {5, 6}, {24, 32}},
  }};
  constexpr std::array<unsigned, 4> trfc_ps = {110'000, 160'000, 260'000, 350'000};  // 1 to 8 Gb
  constexpr unsigned tccd = 4;
  constexpr unsigned burst_clocks = 4;  // eight transfers, two in a clock
  constexpr unsigned bank_bits = 3;

  // These are the currents of 4 Gb DDR3-1600 chips in DRAMsim3's configurations, which run them at
  // 1.35 V. gem5 has the same x8 currents at the standard's 1.5 V, which is taken here. Other
  // grades and densities take the currents of their width, with their own timings.
  constexpr DramSpec::Currents x8 = {55, 32, 38, 157, 125, 235};
  constexpr DramSpec::Currents x16 = {66, 32, 47, 235, 171, 235};

  const Timings& t = grades.at(grade);
  const unsigned page_kb = params.chip_bits == 16 || params.chip_gbit == 8 ? 2 : 1;
  const unsigned column_bits = std::countr_zero(params.chips() * page_kb * 1024);
  const unsigned row_bits = std::countr_zero(params.capacity_bytes()) - bank_bits - column_bits;
  const unsigned trfc = ceil_div(trfc_ps.at(std::countr_zero(params.chip_gbit)), t.tck_ps);
  const unsigned write_end = t.cwl + burst_clocks;
  return {
      .tck_ps = t.tck_ps,
      .burst_bytes = params.bus_bits,  // eight transfers of bus_bits / 8
      .burst_clocks = burst_clocks,
      .address_map = {{Field::column, column_bits},
                      {Field::bank, bank_bits},
                      {Field::row, row_bits}},
      .rules = {{activate, read, bank, t.trcd},
                {activate, write, bank, t.trcd},
                {activate, precharge, bank, t.tras},
                {activate, activate, bank, t.trc},
                {precharge, activate, bank, t.trp},
                {read, precharge, bank, t.trtp},
                {write, precharge, bank, write_end + t.twr},
                {activate, activate, rank, t.trrd.at(page_kb - 1)},
                {read, read, rank, tccd},
                {write, write, rank, tccd},
                {read, write, rank, t.cl + tccd + 2 - t.cwl},
                {write, read, rank, write_end + t.twtr},
                {activate, precharge_all, rank, t.tras},
                {read, precharge_all, rank, t.trtp},
                {write, precharge_all, rank, write_end + t.twr},
                {precharge_all, activate, rank, t.trp},
                {precharge_all, refresh, rank, t.trp},
                {precharge, refresh, rank, t.trp},
                {refresh, activate, rank, trfc},
                {refresh, refresh, rank, trfc}},
      .tfaw = t.tfaw.at(page_kb - 1),
      .trefi = t.trefi,
      .read_latency = t.cl,
      .write_latency = t.cwl,
      .chips = params.chips(),
      .volts = 1.5,
      .milliamps = params.chip_bits == 16 ? x16 : x8,
  };
}

}  // namespace

const std::vector<DramStandard>& dram_standards() {
  static const std::vector<DramStandard> standards = {
      {"ddr3", "DDR3", {"1066F", "1333H", "1600K"}, describe_ddr3},
  };
  return standards;
}

}  // namespace esesim

#include "memory/ddr3_timing.hpp"

#include <array>
#include <bit>

#include "common/types.hpp"

namespace esesim {
namespace {

struct GradeRow {
  unsigned tck_ps, cl_trcd_trp, cwl, tras, trc;
  std::array<unsigned, 2> trrd, tfaw;  // for pages of 1 KB and 2 KB
  unsigned twr, twtr_trtp, trefi;
};

// As the configurations of Ramulator, DRAMsim3, DRAMSys and gem5 give them.
constexpr std::array<GradeRow, 3> grade_rows = {{
    {1875, 7, 6, 20, 27, {4, 6}, {20, 27}, 8, 4, 4160},
    {1500, 9, 7, 24, 33, {4, 5}, {20, 30}, 10, 5, 5200},
    {1250, 11, 8, 28, 39, {5, 6}, {24, 32}, 12, 6, 6240},
}};
constexpr std::array<unsigned, 4> trfc_ps = {110'000, 160'000, 260'000, 350'000};  // 1 to 8 Gb

}  // namespace

Ddr3Timing::Ddr3Timing(const Ddr3Params& params) {
  const GradeRow& grade = grade_rows.at(static_cast<std::size_t>(params.grade));
  const unsigned page_kb = params.chip_bits == 16 || params.chip_gbit == 8 ? 2 : 1;
  tck_ps = grade.tck_ps;
  cl = trcd = trp = grade.cl_trcd_trp;
  cwl = grade.cwl;
  tras = grade.tras;
  trc = grade.trc;
  trrd = grade.trrd.at(page_kb - 1);
  tfaw = grade.tfaw.at(page_kb - 1);
  twr = grade.twr;
  twtr = trtp = grade.twtr_trtp;
  trefi = grade.trefi;
  trfc = static_cast<unsigned>(ceil_div(trfc_ps.at(std::countr_zero(params.chip_gbit)), tck_ps));
  burst_bytes = params.bus_bits;  // eight transfers of bus_bits / 8
  row_bytes = page_kb * 1024 * (params.bus_bits / params.chip_bits);
}

}  // namespace esesim

#include "memory/ddr3_rules.hpp"

#include <fmt/core.h>

#include <map>

namespace esesim::test {
namespace {

using enum DramOp;

bool moves_data(const DramCommand& command) { return command.op == read || command.op == write; }

/// The clock at which a burst's data starts. It lasts four.
DramClock data_start(const DataSheet& sheet, const DramCommand& burst) {
  return burst.clock + (burst.op == read ? sheet.cl : sheet.cwl);
}

const char* broken_between(const DataSheet& t, const DramCommand& earlier,
                           const DramCommand& later) {
  const DramClock gap = later.clock - earlier.clock;
  const DramClock data_end = data_start(t, earlier) + 4;
  const bool same_bank =
      earlier.bank == later.bank || earlier.op == precharge_all || later.op == precharge_all;
  const bool closed = earlier.op == precharge || earlier.op == precharge_all;
  const bool closes = same_bank && (later.op == precharge || later.op == precharge_all);
  const bool opens = later.op == refresh || (same_bank && later.op == activate);
  const std::initializer_list<std::pair<const char*, bool>> rules = {
      {"one command a clock", later.clock <= earlier.clock},
      {"tRCD", earlier.op == activate && moves_data(later) && same_bank && gap < t.trcd},
      {"tRAS", earlier.op == activate && closes && gap < t.tras},
      {"tRC", earlier.op == activate && opens && gap < t.trc},
      {"tRRD", earlier.op == activate && later.op == activate && gap < t.trrd},
      {"tRP", closed && opens && gap < t.trp},
      {"tRTP", earlier.op == read && closes && gap < t.trtp},
      {"tWR", earlier.op == write && closes && later.clock < data_end + t.twr},
      {"tWTR", earlier.op == write && later.op == read && later.clock < data_end + t.twtr},
      {"tCCD", moves_data(earlier) && moves_data(later) && gap < t.tccd},
      {"turnaround",
       earlier.op == read && later.op == write && data_start(t, later) < data_end + 2},
      {"tRFC", earlier.op == refresh && gap < t.trfc},
  };
  for (const auto& [name, broken] : rules) {
    if (broken) {
      return name;
    }
  }
  return nullptr;
}

/// Follows the open rows, by bank. False if the command does not suit them.
bool suits_banks(std::map<Bank, Row>& rows, const DramCommand& command) {
  switch (command.op) {
    case activate:
      return rows.emplace(command.bank, command.row).second;
    case precharge:
      return rows.erase(command.bank) == 1;
    case precharge_all:
      rows.clear();
      return true;
    case refresh:
      return rows.empty();
    default:
      return rows.contains(command.bank) && rows[command.bank] == command.row;
  }
}

}  // namespace

std::vector<DataSheet> data_sheets() {
  struct Grade {
    DataSheet small_page;
    unsigned large_page_trrd, large_page_tfaw;
    std::array<unsigned, 4> trfc;  // 110, 160, 260 and 350 ns, rounded up
  };
  const std::vector<Grade> grades = {
      {{{.grade = "1066F"}, 1875, 7, 7, 7, 6, 20, 27, 4, 20, 4, 8, 4, 4, 4160, 0},
       6,
       27,
       {59, 86, 139, 187}},
      {{{.grade = "1333H"}, 1500, 9, 9, 9, 7, 24, 33, 4, 20, 4, 10, 5, 5, 5200, 0},
       5,
       30,
       {74, 107, 174, 234}},
      {{{.grade = "1600K"}, 1250, 11, 11, 11, 8, 28, 39, 5, 24, 4, 12, 6, 6, 6240, 0},
       6,
       32,
       {88, 128, 208, 280}},
  };
  std::vector<DataSheet> sheets;
  for (const Grade& grade : grades) {
    for (unsigned density = 0; density < 4; ++density) {
      for (const unsigned bits : {8, 16}) {
        DataSheet& sheet = sheets.emplace_back(grade.small_page);
        sheet.params.chip_gbit = 1U << density;
        sheet.params.chip_bits = bits;
        sheet.trfc = grade.trfc.at(density);
        if (bits == 16 || sheet.params.chip_gbit == 8) {
          sheet.trrd = grade.large_page_trrd;
          sheet.tfaw = grade.large_page_tfaw;
        }
      }
    }
  }
  return sheets;
}

std::string broken_rule(const DataSheet& sheet, std::span<const DramCommand> commands) {
  std::map<Bank, Row> rows;
  std::vector<DramClock> activates;
  DramClock refreshes = 0;
  for (std::size_t index = 0; index < commands.size(); ++index) {
    const DramCommand& command = commands[index];
    const char* rule = suits_banks(rows, command) ? nullptr : "the bank's state";
    for (std::size_t back = index; back-- > 0 && rule == nullptr;) {
      if (commands[back].clock + (commands[back].op == refresh ? sheet.trfc : 64) < command.clock) {
        break;
      }
      rule = broken_between(sheet, commands[back], command);
    }
    if (command.op == activate) {
      activates.push_back(command.clock);
      if (activates.size() > 4 && command.clock - activates[activates.size() - 5] < sheet.tfaw) {
        rule = "tFAW";
      }
    }
    // Closing the rows may hold a refresh back, but by no more than a row's cycle and a write's.
    if (command.clock > (refreshes + 1) * sheet.trefi + sheet.trc + sheet.twr) {
      rule = "tREFI";
    }
    refreshes += command.op == refresh ? 1 : 0;
    if (rule != nullptr) {
      return fmt::format("{} at clock {}", rule, command.clock);
    }
  }
  return {};
}

}  // namespace esesim::test

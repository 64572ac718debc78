#include <fmt/ranges.h>

#include <map>

#include "graph/random.hpp"
#include "memory/ddr3_rules.hpp"
#include "memory/dram_controller.hpp"
#include "support/catch.hpp"

namespace esesim::test {
namespace {

using enum DramOp;

/// A controller with a log of its commands and of when each request's data ends.
struct LoggedController : DramController {
  explicit LoggedController(const DramParams& params = {})
      : DramController(dram_spec(params), params.queue_depth) {
    on_command = [this](const DramCommand& command) { commands.push_back(command); };
    on_served = [this](std::uint32_t tag, DramClock end) {
      ++served;
      ends.at(tag) = end;
    };
  }

  void request(DramOp op, unsigned bank, std::uint32_t row, unsigned bursts = 1) {
    ends.push_back(0);
    enqueue(ends.size() - 1, op == write, Bank{bank}, Row{row}, bursts);
  }

  /// Lists each command with its clock, as in "ACT1 RD12".
  [[nodiscard]] std::string log() const {
    constexpr std::array names = {"RD", "WR", "ACT", "PRE", "PREA", "REF"};
    std::vector<std::string> words;
    words.reserve(commands.size());
    for (const DramCommand& command : commands) {
      words.push_back(names.at(static_cast<std::size_t>(command.op)) +
                      std::to_string(command.clock));
    }
    return fmt::to_string(fmt::join(words, " "));
  }

  std::vector<DramCommand> commands;
  std::vector<DramClock> ends;
  std::size_t served = 0;
};

std::string part_name(const DataSheet& sheet) {
  return fmt::format("tCK {} ps, {} Gb x{}", sheet.tck_ps, sheet.params.chip_gbit,
                     sheet.params.chip_bits);
}

}  // namespace

TEST_CASE("each timing refuses a command one clock early and accepts it on time") {
  struct Limit {
    std::string rule;
    std::vector<DramCommand> commands;  ///< the last comes just on time
  };
  for (const DataSheet& t : data_sheets()) {
    const unsigned write_end = t.cwl + 4;
    const unsigned rrd = t.trrd;
    const std::vector<Limit> limits = {
        {"tRCD", {{0, activate}, {t.trcd, read}}},
        {"tRCD", {{0, activate}, {t.trcd, write}}},
        {"tRAS", {{0, activate}, {t.tras, precharge}}},
        {"tRAS", {{0, activate, Bank{3}}, {t.tras, precharge_all}}},
        {"tRP", {{0, activate}, {99, precharge}, {99 + t.trp, activate}}},
        {"tRP", {{0, activate}, {99, precharge_all}, {99 + t.trp, activate, Bank{5}}}},
        {"tRP", {{0, activate, Bank{3}}, {99, precharge, Bank{3}}, {99 + t.trp, refresh}}},
        {"tRP", {{0, activate}, {99, precharge_all}, {99 + t.trp, refresh}}},
        // In these grades tRC is tRAS + tRP, so the two limits fall together.
        {"tRP", {{0, activate}, {t.tras, precharge}, {t.trc, activate}}},
        {"tRRD", {{0, activate}, {rrd, activate, Bank{1}}}},
        {"tFAW",
         {{0, activate},
          {rrd, activate, Bank{1}},
          {DramClock{2} * rrd, activate, Bank{2}},
          {DramClock{3} * rrd, activate, Bank{3}},
          {t.tfaw, activate, Bank{4}}}},
        {"tCCD", {{0, activate}, {9, activate, Bank{1}}, {99, read}, {99 + t.tccd, read, Bank{1}}}},
        {"tCCD",
         {{0, activate}, {9, activate, Bank{1}}, {99, write}, {99 + t.tccd, write, Bank{1}}}},
        {"tRTP", {{0, activate}, {99, read}, {99 + t.trtp, precharge}}},
        {"tRTP", {{0, activate, Bank{3}}, {99, read, Bank{3}}, {99 + t.trtp, precharge_all}}},
        {"tWR", {{0, activate}, {99, write}, {99 + write_end + t.twr, precharge}}},
        {"tWR",
         {{0, activate, Bank{3}}, {99, write, Bank{3}}, {99 + write_end + t.twr, precharge_all}}},
        {"tWTR",
         {{0, activate},
          {9, activate, Bank{1}},
          {99, write},
          {99 + write_end + t.twtr, read, Bank{1}}}},
        {"turnaround",
         {{0, activate},
          {9, activate, Bank{1}},
          {99, read},
          {99 + t.cl + 4 + 2 - t.cwl, write, Bank{1}}}},
        {"tRFC", {{0, refresh}, {t.trfc, activate, Bank{2}}}},
        {"tRFC", {{0, refresh}, {t.trfc, refresh}}},
        {"one command a clock", {{0, activate}, {99, read}, {100, activate, Bank{1}}}},
    };
    for (Limit limit : limits) {
      INFO(part_name(t) << ": " << limit.rule);
      DramDevice device{dram_spec(t.params)};
      for (const DramCommand& command :
           std::span(limit.commands).first(limit.commands.size() - 1)) {
        device.issue(command);
      }
      DramCommand& last = limit.commands.back();
      CHECK(device.allows(last));
      CHECK(broken_rule(t, limit.commands).empty());
      --last.clock;
      CHECK_THROWS_AS(device.issue(last), SimulationFault);
      CHECK(broken_rule(t, limit.commands) ==
            fmt::format("{} at clock {}", limit.rule, last.clock));
    }
  }
}

TEST_CASE("tRC holds by itself where it is longer than tRAS and tRP") {
  for (const DataSheet& sheet : data_sheets()) {
    DramSpec spec = dram_spec(sheet.params);
    std::ranges::find(spec.rules, precharge, &DramSpec::Rule::earlier)->gap -= 2;  // tRP
    DramDevice device(spec);
    device.issue({0, activate});
    device.issue({sheet.tras, precharge});
    CHECK(!device.allows({sheet.trc - 1, activate}));
    CHECK(device.allows({sheet.trc, activate}));
  }
}

TEST_CASE("data ends CL or CWL and a burst after its command, and refresh comes every tREFI") {
  for (const DataSheet& t : data_sheets()) {
    INFO(part_name(t));
    CHECK(dram_spec(t.params).tck_ps == t.tck_ps);
    for (const DramOp op : {read, write}) {
      LoggedController controller(t.params);
      controller.request(op, 0, 0);
      controller.run_until(100);
      CHECK(controller.ends[0] == 1 + t.trcd + (op == read ? t.cl : t.cwl) + 4);
    }
    LoggedController idle(t.params);
    idle.run_until(t.trefi - 1);
    CHECK(idle.log().empty());
    idle.run_until(2 * DramClock{t.trefi});
    CHECK(idle.log() == fmt::format("REF{} REF{}", t.trefi, 2 * t.trefi));
  }
}

TEST_CASE("a command that does not suit its bank's state is refused") {
  DramDevice device{dram_spec({})};
  CHECK(!device.allows({500, read}));
  CHECK(!device.allows({500, precharge}));
  device.issue({0, activate, Bank{0}, Row{7}});
  CHECK(device.allows({500, write, Bank{0}, Row{7}}));
  CHECK(!device.allows({500, write, Bank{0}, Row{8}}));
  CHECK(!device.allows({500, activate, Bank{0}, Row{8}}));
  CHECK(!device.allows({500, refresh}));
}

TEST_CASE("the controller serves row hits first, then the oldest") {
  LoggedController controller;
  for (const std::uint32_t row : {5, 6, 7, 5}) {
    controller.request(read, 2, row);
  }
  controller.run_until(200);
  CHECK(controller.log() == "ACT1 RD12 RD16 PRE29 ACT40 RD51 PRE68 ACT79 RD90");
  CHECK(controller.ends == std::vector<DramClock>{27, 66, 105, 31});
  const DramCounters counters = controller.counters();
  CHECK(counters.read_bursts == 4);
  CHECK(counters.row_hits == 1);
  CHECK(counters.row_misses == 3);
  CHECK(counters.activates == 3);
  CHECK(counters.closed_clocks == 1 + 11 + 11);
  CHECK(counters.open_clocks == 200 - 23);
}

TEST_CASE("the controller opens other banks while one is busy") {
  LoggedController controller;
  for (unsigned bank = 0; bank < 5; ++bank) {
    controller.request(read, bank, 0);
  }
  controller.run_until(200);
  CHECK(controller.log() == "ACT1 ACT6 ACT11 RD12 ACT16 RD17 RD22 ACT25 RD27 RD36");
}

TEST_CASE("the controller turns the bus around as seldom as it can") {
  LoggedController controller;
  for (const DramOp op : {read, write, read, write}) {
    controller.request(op, 0, 0);
  }
  controller.run_until(29);
  controller.request(read, 0, 0);
  controller.run_until(200);
  CHECK(controller.log() == "ACT1 RD12 RD16 WR25 WR29 RD47");
  CHECK(controller.counters().write_bursts == 2);
}

TEST_CASE("writes go ahead of reads from three quarters of a queue down to one quarter") {
  for (const unsigned writes : {24, 25}) {
    LoggedController controller;
    controller.request(read, 0, 0);
    for (unsigned index = 0; index < writes; ++index) {
      controller.request(write, 0, 0);
    }
    controller.run_until(500);
    const auto first_read = std::ranges::find(controller.commands, read, &DramCommand::op);
    CHECK(first_read - controller.commands.begin() - 1 == (writes == 24 ? 0 : 25 - 8));
  }
}

TEST_CASE("a steady flow of reads cannot starve a write") {
  LoggedController controller;
  controller.request(read, 0, 0, 2000);
  controller.request(write, 0, 0);
  controller.run_until(2000);
  CHECK(controller.ends[1] == 1024 + 9 + 12);  // its patience, the turnaround, then its data
}

TEST_CASE("a refresh closes the rows and holds requests back") {
  LoggedController controller;
  controller.run_until(6220);
  controller.request(read, 0, 0, 3);
  controller.run_until(7000);
  CHECK(controller.log() == "ACT6221 RD6232 RD6236 PREA6249 REF6260 ACT6468 RD6479");
  CHECK(controller.counters().refreshes == 1);
}

TEST_CASE("random requests are all served once, by commands that keep every rule") {
  std::uint64_t seed = 0;
  for (DataSheet sheet : data_sheets()) {
    INFO(part_name(sheet));
    Random random(++seed, "requests");
    sheet.params.queue_depth = 1U << random.below(7);
    const std::uint32_t rows = 1U << random.below(5);
    LoggedController controller(sheet.params);
    std::map<std::tuple<DramOp, Bank, Row>, int> owed_bursts;
    DramClock clock = 0;
    for (; clock < 3 * DramClock{sheet.trefi};
         clock += random.below(random.below(200) == 0 ? 900 : 9)) {
      const DramClock promise = controller.earliest_end();
      const std::vector<DramClock> before = controller.ends;
      controller.run_until(clock);
      for (std::size_t tag = before.size(); tag-- > 0 && tag + 150 > before.size();) {
        if (before[tag] != controller.ends[tag]) {
          REQUIRE(controller.ends[tag] >= promise);
        }
      }
      if (const DramOp op = random.below(3) == 0 ? write : read; controller.has_room(op == write)) {
        const unsigned bank = random.below(8);
        const std::uint32_t row = random.below(rows);
        const unsigned bursts = random.below(4) == 0 ? 1 + random.below(16) : 1;
        controller.request(op, bank, row, bursts);
        owed_bursts[{op, Bank{bank}, Row{row}}] += static_cast<int>(bursts);
      }
    }
    controller.run_until(clock += 20'000);

    const std::string broken = broken_rule(sheet, controller.commands);
    INFO(broken);
    CHECK(broken.empty());
    CHECK(controller.served == controller.ends.size());
    CHECK(std::ranges::count(controller.ends, 0) == 0);
    for (const DramCommand& command : controller.commands) {
      if (command.op == read || command.op == write) {
        --owed_bursts[{command.op, command.bank, command.row}];
      }
    }
    CHECK(std::ranges::all_of(owed_bursts, [](const auto& owed) { return owed.second == 0; }));
    const DramCounters counters = controller.counters();
    CHECK(counters.row_hits + counters.row_misses == counters.read_bursts + counters.write_bursts);
    CHECK(counters.open_clocks + counters.closed_clocks == clock);
  }
}

}  // namespace esesim::test

#include <fmt/core.h>

#include "study/dram/dram_replay.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace esesim::test {
namespace {

Json replay_figures(const Sandbox& box, const std::string& arguments) {
  Json report = box.report("dram " + arguments);
  report.erase("host");
  report.erase("config");
  return report;
}

}  // namespace

TEST_CASE("dram gives the exact times of a short trace") {
  const Sandbox box;
  box.write("a.trace", "0x0 R\n0x40 R\n0x10000 R\n");

  // One at a time: a closed bank (27 clocks), a hit (16), then a conflict (38).
  const Json single = box.report("dram a.trace --outstanding 1");
  CHECK(single["elapsed_ns"] == 81 * 1.25);
  CHECK(single["read_latency_ns"] == 27 * 1.25);
  CHECK(single["bandwidth_gbs"] == 3 * 64 / (81 * 1.25));
  CHECK(single["row_hits"] == 1);
  CHECK(single["activates"] == 2);
  CHECK(single["host"]["simulate_s"].is_number());

  // Offered at clocks 0, 1 and 2; their data ends at 27, 31 and 66.
  const Json together = box.report("dram a.trace");
  CHECK(together["elapsed_ns"] == 66 * 1.25);
  CHECK(together["read_latency_ns"] == (27 + 30 + 64) * 1.25 / 3);

  box.write("w.trace", "0x47 W");
  const Json written = box.report("dram w.trace");
  CHECK(written["elapsed_ns"] == 24 * 1.25);
  CHECK(written["read_latency_ns"].is_null());
  CHECK(contains(box.esesim("dram w.trace").out, "0 reads, 1 write, saturated"));
  CHECK(contains(box.esesim("dram a.trace --outstanding 1").out, "33.8 ns"));
}

TEST_CASE("DDR3 lies near the range of DRAMsim3, Ramulator and DRAMSys") {
  const auto [arguments, key, low, high, margin] =
      GENERATE(table<std::string, std::string, double, double, double>({
          {"sequential", "bandwidth_gbs", 12.32, 12.32, 0.01},
          {"random", "bandwidth_gbs", 7.73, 8.15, 0.05},
          {"mixed", "bandwidth_gbs", 6.61, 7.33, 0.05},
          {"random --outstanding 16", "bandwidth_gbs", 7.32, 7.49, 0.05},
          {"random --outstanding 16", "read_latency_ns", 136.7, 138.6, 0.05},
          {"random --outstanding 1", "read_latency_ns", 47.7, 48.7, 0.05},
          {"sequential --outstanding 1", "read_latency_ns", 19.6, 20.9, 0.05},
      }));
  INFO(arguments << ": " << key);
  const double figure = Sandbox().report("dram --requests 50000 " + arguments)[key];
  CHECK(figure >= low * (1 - margin));
  CHECK(figure <= high * (1 + margin));
}

TEST_CASE("every memory key and the seed change a replay") {
  const Sandbox box;
  const Json usual = replay_figures(box, "mixed --requests 3000");
  CHECK(usual["reads"] == 2000);
  CHECK(usual["writes"] == 1000);
  for (const std::string setting :
       {"seed=2", "memory.grade=1333H", "memory.bus_bits=32", "memory.chip_gbit=2",
        "memory.chip_bits=16", "memory.queue_depth=4", "memory.jitter_ns=30"}) {
    INFO(setting);
    CHECK(replay_figures(box, "mixed --requests 3000 --set " + setting)["read_latency_ns"] !=
          usual["read_latency_ns"]);
  }
}

TEST_CASE("a long trace gives the same result however it was saved") {
  std::vector<TraceRequest> requests(12'000);  // several of the reader's chunks
  synthetic_trace(SyntheticTrace::mixed, requests.size())(requests);
  const Sandbox box;
  const Json clean = replay_figures(box, "mixed --requests 12000");
  const auto [head, line, read, write] =
      GENERATE(table<std::string, std::string, std::string, std::string>({
          {"", "0x{:x} {}\n", "R", "W"},
          {"\xEF\xBB\xBF", "0X{:016X}\t{}\r\n", "r", "w"},
          {"My trace\r\raddress;op\r", "0x{:x};{};\r", "READ", "Write"},
          {"# 0x0 W\n", " \"0x{:x}\", \"{}\" # note\n\n", "R", "W"},
      }));
  std::string text = head;
  for (const TraceRequest& request : requests) {
    text += fmt::format(fmt::runtime(line), request.address, request.write ? write : read);
  }
  box.write("saved.trace", text);
  CHECK(replay_figures(box, "saved.trace") == clean);
  CHECK(Json::parse(
            box.shell("cat saved.trace | esesim dram /dev/stdin --json -").out)["elapsed_ns"] ==
        clean["elapsed_ns"]);
}

TEST_CASE("dram refuses bad input by its cause, and keeps earlier output") {
  const Sandbox box;
  box.write("out.json", "earlier");
  const auto refused = [&](const std::string& text, const std::vector<std::string>& words) {
    box.write("bad.trace", text);
    box.check_refused("dram bad.trace --json out.json", words);
  };
  refused("0x0 R\r\n\r\n4096 R\r\n", {"bad.trace:3", "hexadecimal", "'4096'"});
  refused("ffc0 W\n0x0 R\n", {"bad.trace:1", "'ffc0'"});
  refused("R 0,1,2,3\n", {"bad.trace:1", "hexadecimal"});
  refused("0x4g R\n", {"bad.trace:1", "'0x4g'"});
  refused("0x R\n", {"bad.trace:1", "'0x'"});
  refused("0x0 R\n0x40", {"bad.trace:2", "R or W"});
  refused("0x0 R\nend\n", {"bad.trace:2", "'end'"});
  refused("0x100000000 R\n", {"bad.trace:1", "4096 MiB", "memory.chip_gbit"});
  refused("0x10000000000000000 R\n", {"bad.trace:1", "beyond"});
  refused(std::string(100'000, 'x'), {"bad.trace:1", "longer"});
  refused("", {"bad.trace", "no line"});
  CHECK(box.read("out.json") == "earlier");

  box.write("a.trace", "0x0 R\n");
  box.check_refused("dram missing.trace", {"missing.trace"});
  box.check_refused("dram a.trace --json a.trace", {"overwritten"});
  box.check_refused("dram a.trace --outstanding 0", {"--outstanding"});
  box.check_refused("dram a.trace --requests 5", {"--requests"});
  box.check_refused("dram a.trace --set pes=4", {"pes", "no effect"});
  box.check_refused("dram a.trace --set memory.model=ideal", {"memory.model"});
}

}  // namespace esesim::test

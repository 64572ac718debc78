#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace esesim::test {
namespace {

constexpr double trace_clock_ns = 1.25;

/// The figures of a replay, without what depends on the file's name or the host.
Json replayed_text(const std::string& text, const std::string& options = "",
                   const std::string& name = "t.trace") {
  const Sandbox box;
  box.write(name, text);
  Json report = box.report("dram " + name + " " + options);
  report.erase("host");
  report.erase("config");
  return report;
}

TEST_CASE("the traces of other simulators give the same requests as our own") {
  const Json own = replayed_text("0x0 R\n0x10040 W\n0x80 R\n");
  REQUIRE(own["requests"] == 3);
  for (const std::string text :
       {"LD 0x0\nST 65600\nld 128\n", "LD 0x0\nST 0x10040\n0x80 R\n",
        "0x0 READ 0\n10040 WRITE 0\n0x80 P_MEM_RD 0\n",
        "# cycle: command address\n0:\tread\t0x0\n0: (64) write 10040 0x12ab\n0: (32) read 0xa0\n",
        "address,op,cycle\n0x0,R,0\n0x10040,W,0\n0x80,R,0\n"}) {
    INFO(text);
    CHECK(replayed_text(text) == own);
  }
  CHECK(replayed_text("0: (128) read 0x20") == replayed_text("0x0 R\n0x40 R\n0x80 R"));
}

TEST_CASE("a request waits for its time") {
  // A read takes 27 clocks from a closed bank and 16 from an open row.
  const Json timed = replayed_text("0x0 READ 0\n0x40 READ 1000\n");
  CHECK(timed["elapsed_ns"] == 1016 * trace_clock_ns);
  CHECK(timed["read_latency_ns"] == (27 + 16) * trace_clock_ns / 2);
  CHECK(timed["timed"] == true);
  CHECK(replayed_text("0: read 0x0\n1000: read 0x40\n") == timed);
  CHECK(replayed_text("50: read 0x0\n1050: read 0x40\n") == timed);
  CHECK(replayed_text("0: read 0x0\n250: read 0x40\n", "--trace-clock-mhz 200") == timed);
  CHECK(replayed_text("50: read 0x0\n1000: read 0x40\n", "", "t.rstl") == timed);
  CHECK(replayed_text("0x0 READ 0\n0x40 READ 1000\n", "--outstanding 1") == timed);

  // A request that is overdue follows the one before it at once.
  CHECK(replayed_text("0x0 READ 9\n0x40 READ 3\n")["elapsed_ns"] == 31 * trace_clock_ns);
  // An idle memory is refreshed every 6,240 clocks, which closes its rows.
  const Json idle = replayed_text("0x0 READ 0\n0x40 READ 20000\n");
  CHECK(idle["refreshes"] == 3);
  CHECK(idle["elapsed_ns"] == 20027 * trace_clock_ns);
}

TEST_CASE("no line of a trace but its heading is passed over") {
  const Sandbox box;
  const auto refused = [&](const std::string& text, const std::vector<std::string>& words) {
    box.write("t.trace", text);
    box.check_refused("dram t.trace", words);
  };
  refused("title\nsecond title\n0x0 R\n", {"t.trace:2", "'second'"});
  refused("address op\nmore text\n0x0 R\n", {"t.trace:2", "'more'"});
  refused("LOAD 0x40\n0x0 R\n", {"t.trace:1", "'LOAD'"});
  refused("LOAD 64\n0x0 R\n", {"t.trace:1", "'LOAD'"});
  refused("0x0 R 64\n", {"t.trace:1", "'64'", "'cycle'"});
  refused("address,op,size\n0x0,READ,64\n", {"t.trace:2", "'64'", "'cycle'"});
  refused("0x0 READ 1.5\n", {"t.trace:1", "whole number", "'1.5'"});
  refused("0x0 READ 1 2\n", {"t.trace:1", "'2' follows"});
  refused("3: erase 0x0\n", {"t.trace:1", "'erase'"});
  refused("3: (0) read 0x0\n", {"t.trace:1", "length"});
  refused("0x0 READ 18446744073709551615\n", {"t.trace:1", "100 s", "--trace-clock-mhz"});
}

TEST_CASE("the advice for an address beyond the memory works") {
  const Sandbox box;
  box.write("virtual.trace", "0x7ffe00002000 R\n0x7ffe00002040 W\n");
  const Outcome outcome = box.esesim("dram virtual.trace");
  CHECK(outcome.status == 2);
  CHECK(contains(outcome.err, "--wrap"));
  CHECK(!contains(outcome.err, "memory.chip_gbit"));
  CHECK(replayed_text(box.read("virtual.trace"), "--wrap") == replayed_text("0x2000 R\n0x2040 W"));

  box.write("large.trace", "0: (128) read 0xffffffc0\n");
  box.check_refused("dram large.trace", {"--set memory.chip_gbit=8"});
  CHECK(box.report("dram large.trace --set memory.chip_gbit=8")["reads"] == 2);
}

TEST_CASE("a trace may be compressed") {
  const Sandbox box;
  REQUIRE(box.shell("printf 'LD 0\\nST 64\\n' | gzip > t.trace.gz").status == 0);
  CHECK(box.report("dram t.trace.gz")["requests"] == 2);
}

}  // namespace
}  // namespace esesim::test

#include "report/dump.hpp"
#include "report/small_runs.hpp"
#include "support/caps.hpp"
#include "support/catch.hpp"
#include "support/text.hpp"

namespace esesim::test {
namespace {

using Names = std::vector<std::string>;

Names traced_names(const Sandbox& box, const std::string& options) {
  box.report(small_run(box) + "--vcd run.vcd --cycles 0:2 " + options);
  Names names;
  for (const auto& [path, signal] : Dump(box.read("run.vcd")).signals) {
    names.push_back(path);
  }
  return names;
}

}  // namespace

TEST_CASE("option --trace picks signals by path, scope or pattern, in any channel") {
  const Sandbox box;
  const Names step = {"clock", "cycle", "scheduler.step"};
  CHECK(traced_names(box, "--trace scheduler.step") == step);
  CHECK(traced_names(box, "--trace Accelerator.Scheduler.step") == step);
  CHECK(traced_names(box, "--trace channel2.ptr_read --trace 'memory?.command, clock'") ==
        Names{"channel2.ptr_read.late", "channel2.ptr_read.read", "clock", "cycle",
              "memory0.command", "memory1.command"});
  for (const std::string pattern :
       {"*.stall", "chan*.stall", "channel[0-2].*.stall", "acc*stall"}) {
    CHECK(traced_names(box, "--trace " + shell_word(pattern)) ==
          Names{"channel0.act_queue.stall", "channel1.act_queue.stall", "channel2.act_queue.stall",
                "clock", "cycle"});
  }
  CHECK(box.report(small_run(box) +
                   "--vcd run.vcd --trace 'channel0.*.stall,sched*'")["host"]["fold"] == true);
}

TEST_CASE(
    "option --list-signals shows what can be traced, and the default leaves out the later "
    "channels") {
  const Sandbox box;
  Names listed;
  for (const std::string& line :
       split(trimmed(box.esesim(small_run(box) + "--list-signals").out), '\n')) {
    const std::string path = split(line, ' ')[0];
    listed.push_back(path.substr(path.starts_with("accelerator.") ? path.find('.') + 1 : 0));
  }
  std::ranges::sort(listed);
  CHECK(traced_names(box, "--trace '*'") == listed);
  CHECK(std::erase_if(listed, [](const std::string& name) {
          return name.starts_with("channel1.") || name.starts_with("channel2.");
        }) > 100);
  CHECK(traced_names(box, "") == listed);
  CHECK(box.esesim("run --list-signals --trace 'channel31.*.pe31.weight'").out ==
        "accelerator.channel31.spmat_read.pe31.weight  16 bits, signed\n");
}

TEST_CASE("bad tracing options are refused, and earlier files stay") {
  const Sandbox box;
  const std::string run = small_run(box);
  box.write("run.vcd", "earlier");
  box.check_refused(run + "--trace scheduler", {"--trace", "--vcd"});
  box.check_refused(run + "--cycles 0:9", {"--cycles", "--vcd"});
  box.check_refused(run + "--vcd run.vcd --trace scheduler --trace channel3",
                    {"'channel3' matches no signal", "--list-signals"});
  box.check_refused(run + "--vcd run.vcd --trace pe1.weight", {"'*.pe1.weight' would"});
  box.check_refused(run + "--list-signals --trace nothing", {"matches no signal"});
  box.check_refused(run + "--vcd run.vcd --cycles 7", {"A:B"});
  box.check_refused(run + "--vcd run.vcd --cycles 7:7", {"empty"});
  box.check_refused(run + "--vcd run.vcd --cycles x:7", {"--cycles"});
  box.check_refused(run + "--vcd run.vcd --cycles 1000000:", {"the run ends in cycle"});
  box.check_refused(run + "--vcd run.vcd --html run.gtkw", {"two outputs"});
  box.check_refused(run + "--vcd run.vcd --timing-only", {"no values"});
  box.check_refused(run + "--vcd small.yaml", {"overwritten"});
  box.check_refused("run --steps 1 --vcd /dev/full", {"cannot write /dev/full"});
  box.check_refused(run + "--dram-trace a --set memory.model=ideal", {"memory.model=ddr3"});
  box.check_refused(run + "--dram-trace a --dram-trace b --dram-trace c", {"has 2"});
  CHECK(box.read("run.vcd") == "earlier");
  CHECK(box.shell("ls -A").out == "run.vcd\nsmall.yaml\n");
}

TEST_CASE("a waveform can go down a pipe, in memory that does not grow with it") {
  const Sandbox box;
  // Sixteen steps make some 700 MB.
  const Outcome piped =
      box.shell(capped("-d 100000") + "esesim run --steps 16 --vcd - | wc -c; ls -A");
  CHECK(piped.err.empty());
  CHECK(std::stoull(piped.out) > 500'000'000);
  CHECK(std::ranges::count(piped.out, '\n') == 1);
}

TEST_CASE("a layout is rewritten until the user has saved their own") {
  const Sandbox box;
  box.report(small_run(box) + "--vcd run.vcd --trace scheduler");
  CHECK(!contains(box.read("run.gtkw"), "memory0"));
  box.report(small_run(box) + "--vcd run.vcd");
  CHECK(contains(box.read("run.gtkw"), "memory0"));
  box.write("run.gtkw", "[*]\n[*] GTKWave Analyzer\n");
  CHECK(contains(box.esesim(small_run(box) + "--vcd run.vcd").out, "your own layout"));
  CHECK(box.read("run.gtkw") == "[*]\n[*] GTKWave Analyzer\n");
}

TEST_CASE("a layer's name stays text in a waveform") {
  const Sandbox box;
  box.report(small_run(box, awkward_name + "\n#1") + "--vcd run.vcd --trace scheduler.state");
  CHECK(Dump(box.read("run.vcd")).signals.size() == 3);
  CHECK(contains(box.read("run.gtkf"), "?" + printable(awkward_name + "\n#1") + ".STATE_1\n"));
}

TEST_CASE("GTKWave loads a moved layout with its waveform, and shows states by name") {
  if (!all_tests()) {
    return;
  }
  const Sandbox box;
  const Json report = box.report(small_run(box) + "--vcd 'my run.vcd'");
  const Dump dump(box.read("my run.vcd"));
  const Dump::Values states = dump.cycles("channel0.spmat_read.pe0.state");
  box.write("show.tcl", fmt::format(R"(gtkwave::setMarker {}
for {{set row 0}} {{$row < [gtkwave::getTotalNumTraces]}} {{incr row}} {{
  puts "[gtkwave::getTraceNameFromIndex $row]=[gtkwave::getTraceValueAtMarkerFromIndex $row]"
}}
gtkwave::/File/Quit
)",
                                    dump.edges.at(std::ranges::find(states, 1) - states.begin())));
  const Outcome shown = box.shell(
      "mkdir moved && mv my* moved && timeout 120 xvfb-run -a gtkwave -S show.tcl 'moved/my "
      "run.gtkw'");
  INFO(shown.out + shown.err);
  CHECK(shown.status == 0);
  for (const char* row : {"scheduler state=lstm.STATE_1", "scheduler waits_for=work",
                          "spmat_read pe0 state=mac", "spmv pe3 product="}) {
    CHECK(contains(shown.out, row));
  }
}

TEST_CASE("the sample waveform and memory trace can be read") {
  const Path folder = source_folder() / "traces";
  const Dump dump(read_file(folder / "sample.vcd", 1U << 20U));
  CHECK(dump.cycles("cycle").front() == 2010);
  CHECK(dump.edges.size() == 22);
  const Json replay = Sandbox().report("dram " + shell_word(folder / "sample.trace"));
  CHECK(replay["bandwidth_gbs"] > 10);
}

TEST_CASE("option --dram-trace writes each memory's requests, a line for each burst") {
  const Sandbox box;
  const Json report = box.report(small_run(box) + "--dram-trace 0.trace --dram-trace 1.trace");
  check_same_counts(report, box.report(small_run(box)));
  for (const std::size_t memory : {0, 1}) {
    const std::string trace = box.read(fmt::format("{}.trace", memory));
    const Json& counts = report["dram"]["memories"][memory];
    CHECK(counts["read_bursts"] == std::ranges::count(trace, 'R'));
    CHECK(counts["write_bursts"] == std::ranges::count(trace, 'W'));
    CHECK(box.shell(fmt::format("grep -Evc '^0x([0-9a-f]*[048c])?0 [RW]$' {}.trace", memory)).out ==
          "0\n");
  }
}

}  // namespace esesim::test

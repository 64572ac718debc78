#include <fmt/core.h>

#include "study/study_support.hpp"

namespace esesim::test {
namespace {

const std::string short_sweep = "sweep -w w.yaml --vary pes=2,4 --out s";

/// Starts a sweep of some quick points and then an endless one, and signals it once it is stuck.
/// Prints its status, and fails if any of its processes, which all hold a lock, stays behind.
std::string interrupt_script(const std::string& signal, const std::string& target) {
  return fmt::format(R"sh(
    set -m
    mkfifo stuck.yaml
    exec 4>lock; flock 4
    esesim sweep --vary workload=w.yaml,stuck.yaml --vary pes=2,4 -j 2 --out s & pid=$!
    exec 4>&- 3>stuck.yaml
    until [ "$(ls s/points | wc -l)" -ge 2 ]; do sleep 0.02; done
    kill -{} -- {}$pid; wait $pid; echo $?
    flock -w 10 lock true)sh",
                     signal, target);
}

}  // namespace

TEST_CASE("a sweep killed half way resumes to the same CSV") {
  const StudyBox box;
  REQUIRE(box.shell(interrupt_script("KILL", "")).status == 0);
  std::filesystem::remove(box.path("stuck.yaml"));
  box.write("stuck.yaml", tiny_lstm);
  const std::string sweep = "sweep --vary workload=w.yaml,stuck.yaml --vary pes=2,4 --out ";
  CHECK(contains(printed(box, sweep + "s", 0), "4 points, 2 reused"));
  printed(box, sweep + "fresh", 0);
  CHECK(sweep_rows(box, "s") == sweep_rows(box, "fresh"));
}

TEST_CASE("Ctrl-C and SIGTERM leave earlier files whole, and no process or temporary file") {
  for (const auto& [signal, target, status] :
       {std::tuple("INT", "-", "130\n"), {"TERM", "", "143\n"}}) {
    const StudyBox box;
    printed(box, "sweep -w w.yaml --vary pes=2 --out s", 0);
    const std::string earlier = box.read("s/results.csv");
    const Outcome outcome = box.shell(interrupt_script(signal, target));
    CHECK(outcome.status == 0);
    CHECK(outcome.out == status);
    CHECK(box.read("s/results.csv") == earlier);
    CHECK(box.shell("find s -name '.*'").out.empty());
  }
}

TEST_CASE("a full disk leaves earlier results whole, and a closed pipe loses none") {
  const StudyBox box;
  printed(box, short_sweep, 0);
  const std::string earlier = box.read("s/results.csv");
  // The first limit stops a point's report, and the second the HTML page.
  for (const int kib : {1, 64}) {
    const Outcome outcome =
        box.shell(fmt::format("ulimit -f {}; esesim {} --vary fifo_depth=1,2", kib, short_sweep));
    CHECK(outcome.status == 2);
    CHECK(
        contains(outcome.err, kib == 1 ? "cannot write s/points/" : "cannot write s/report.html"));
    CHECK(box.read("s/results.csv") == earlier);
    CHECK(box.shell("find s -name '.*'").out.empty());
  }
  const Outcome piped =
      box.shell("exec 3> >(true); wait $!; esesim " + short_sweep + " --vary fifo_depth=1..3 >&3");
  CHECK(piped.status != 0);
  CHECK(sweep_rows(box, "s").size() == 6);
}

TEST_CASE("a result is reused only for the same design, files, options and program") {
  const StudyBox box;
  const auto write_files = [&](float weight, float input) {
    box.write_arrays("fc.npz", {{"fc.weight", {{4, 3}, std::vector(12, weight)}}});
    box.write_arrays("x.npy", {{"x", {{2, 3}, std::vector(6, input)}}});
  };
  const auto reuses = [&](const std::string& more) {
    return contains(printed(box, short_sweep + " --input x.npy " + more, 0), "reused");
  };
  const std::string layers = "weights: fc.npz\nlayers: [{type: fc, name: fc}]\n";
  box.write("w.yaml", layers);
  write_files(1, 1);
  CHECK(!reuses(""));
  CHECK(reuses(""));
  for (const char* more : {"--set seed=2", "--steps 1", "--timing-only", "--calibration x.npy"}) {
    CHECK(!reuses(more));
  }
  write_files(2, 1);
  CHECK(!reuses(""));
  write_files(2, 3);
  CHECK(!reuses(""));
  box.write("w.yaml", "name: other\n" + layers);
  CHECK(!reuses(""));
  box.shell("for file in s/points/*; do truncate -s 900 $file; done");
  CHECK(!reuses(""));
  CHECK(reuses(""));
  const Outcome rebuilt = box.shell("cp $(which esesim) other && echo >>other && ./other " +
                                    short_sweep + " --input x.npy");
  CHECK(contains(rebuilt.out, "2 points\n"));
}

TEST_CASE("a point that anything else has rewritten is run again") {
  const StudyBox box;
  printed(box, short_sweep, 0);
  const std::vector<CsvRow> rows = sweep_rows(box, "s");
  for (const char* rewrite : {"esesim check s/points/*.json --set fifo_depth=1 --update",
                              R"(sed -i 's/"per_step": /&1/' s/points/*.json)",
                              "set -- s/points/*; mv $1 swap; mv $2 $1; mv swap $2"}) {
    INFO(rewrite);
    REQUIRE(box.shell(rewrite).status == 0);
    CHECK(!contains(printed(box, short_sweep, 0), "reused"));
    CHECK(sweep_rows(box, "s") == rows);
  }
}

TEST_CASE("a sweep's points move with their folder, design and workload") {
  const Sandbox box;
  box.write("a/w.yaml", tiny_lstm);
  box.write("a/d.yaml", "base: ese\nworkload: w.yaml\npes: 8\n");
  const auto sweep_in = [](const std::string& folder) {
    return fmt::format("sweep {0}/d.yaml --vary pes=2,4 --out {0}/s", folder);
  };
  printed(box, sweep_in("a"), 0);
  box.shell("mkdir deep; cp -r a deep/b; echo 'fifo_depth: 1' >>a/d.yaml");
  CHECK(contains(printed(box, "check a/s/points/*.json", 1), "fifo_depth from 8 to 1"));
  printed(box, "check deep/b/s/points/*.json", 0);
  std::filesystem::remove_all(box.path("a"));
  CHECK(contains(printed(box, sweep_in("deep/b"), 0), "2 reused"));
  CHECK(sweep_rows(box, "deep/b/s")[0].at("config.workload").ends_with("deep/b/w.yaml"));
}

TEST_CASE("a second sweep into a busy folder is refused") {
  const StudyBox box;
  const Outcome outcome = box.shell(R"(
    mkfifo slow.yaml
    esesim sweep --vary workload=slow.yaml --out s >/dev/null & first=$!
    exec 3>slow.yaml
    esesim sweep -w w.yaml --vary pes=2 --out s; echo $?
    cat w.yaml >&3; exec 3>&-; wait $first; echo $?)");
  CHECK(outcome.out == "2\n0\n");
  CHECK(contains(outcome.err, "another sweep is running in s"));
  printed(box, short_sweep, 0);
}

TEST_CASE("a point whose file changes during the sweep fails") {
  const StudyBox box;
  box.write_arrays("x.npy", {{"x", {{2, 24}, std::vector(48, 1.0F)}}});
  box.write_arrays("y.npy", {{"x", {{2, 24}, std::vector(48, 0.5F)}}});
  // The second point waits at a pipe while the input is replaced.
  const Outcome outcome = box.shell(R"(
    mkfifo late.yaml
    { exec 3>late.yaml; cp y.npy x.npy; cat w.yaml >&3; } &
    esesim sweep --vary workload=w.yaml,late.yaml --input x.npy -j 1 --out s)");
  CHECK(outcome.status == 1);
  CHECK(sweep_rows(box, "s")[0].at("status") == "ok");
  CHECK(sweep_rows(box, "s")[1].at("status").ends_with("x.npy changed during the sweep"));
}

TEST_CASE("a sweep overwrites nothing that is not a sweep's") {
  const StudyBox box;
  box.write("s/notes.txt", "mine");
  box.write("s/points/1.json", "mine");
  box.write("s/results.csv", "mine");
  box.check_refused(short_sweep, {"s/results.csv", "not from a sweep"});
  CHECK(box.read("s/results.csv") == "mine");
  std::filesystem::remove(box.path("s/results.csv"));
  printed(box, short_sweep, 0);
  CHECK(box.read("s/notes.txt") + box.read("s/points/1.json") == "minemine");
  box.write("s/esesim-sweep.json", R"({"esesim_sweep_version": 2})");
  box.check_refused(short_sweep, {"later esesim"});
  box.check_refused("sweep --vary pes=2 --out w.yaml", {"needs a folder"});
}

}  // namespace esesim::test

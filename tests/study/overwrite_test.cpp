#include <fmt/core.h>

#include "study/study_support.hpp"

namespace esesim::test {
namespace {

/// A design with a base, whose workload has a checkpoint. No name says what a file holds.
struct InputsBox : Sandbox {
  InputsBox() {
    write("d/parent", "base: ese\npes: 2\nchannels: 2\nworkload: ../w.yaml\n");
    write("child.yaml", "base: d/parent\n");
    write("w.yaml", "weights: fc.npz\nlayers: [{type: fc, name: fc}]\n");
    write_arrays("fc.npz", {{"fc.weight", {{4, 3}, std::vector(12, 0.5F)}}});
    write_arrays("x.npy", {{"x", {{2, 3}, std::vector(6, 1.0F)}}});
  }

  void check_keeps(const std::string& name, const std::string& command) const {
    const std::string before = read(name);
    check_refused(command, {"would be overwritten"});
    CHECK(read(name) == before);
  }
};

}  // namespace

TEST_CASE("no output replaces a file that its command reads, under any of its names") {
  const InputsBox box;
  printed(box, "run child.yaml --input x.npy --json b.json", 0);
  const std::string run = "run child.yaml --input x.npy ";
  for (const std::string input : {"d/parent", "fc.npz", "x.npy"}) {
    box.shell(fmt::format("ln -sf {0} soft; ln -f {0} hard", input));
    for (const std::string& command :
         {run + "--json ", run + "--html ", run + "--output ", run + "--vcd ",
          run + "--dram-trace ", std::string("check b.json --junit "),
          std::string("compare eie child.yaml -w w.yaml --input x.npy --json ")}) {
      for (const std::string& name : {input, std::string("soft"), std::string("hard")}) {
        box.check_keeps(input, command + name);
      }
    }
  }
  box.check_keeps("fc.npz", "inspect w.yaml --json fc.npz");
  box.check_keeps("x.npy", "check b.json --set tm=1 --junit x.npy");
  CHECK(box.shell("find . -name '.esesim-*'").out.empty());
}

TEST_CASE("validate replaces no file that its experiments read") {
  const InputsBox box;
  box.write("board.yaml", R"(version: 1
source: A board
design: child.yaml
groups:
  - {name: time, figure: cycles.total, unit: cycles, tolerance: 5,
     points: [{name: fc, published: 100}]}
)");
  for (const std::string input : {"d/parent", "fc.npz"}) {
    box.check_keeps(input, "validate --source board.yaml --json " + input);
  }
}

TEST_CASE("side files and the files of a folder replace no input") {
  const InputsBox box;
  printed(box, "run child.yaml --vcd t.vcd", 0);
  printed(box, "run child.yaml --vcd t.vcd", 0);
  const std::string side_files = box.shell("ls t.* | grep -v 'vcd$\\|gtkw$'").out;
  const std::string filter = side_files.substr(0, side_files.find('\n'));
  box.shell("ln -sf d/parent " + filter);
  box.check_keeps("d/parent", "run child.yaml --vcd t.vcd");

  const std::string sweep = "sweep child.yaml --vary workload=w.yaml --out s";
  printed(box, sweep, 0);
  for (const std::string input : {"d/parent", "fc.npz"}) {
    for (const std::string output : {"s/results.csv", "s/report.html", "s/points/*"}) {
      box.shell(fmt::format("rm -r s; esesim {}; ln -sf $PWD/{} {}", sweep, input, output));
      box.check_keeps(input, sweep);
    }
  }
}

TEST_CASE("export neither replaces nor removes an earlier export's file that it reads") {
  const InputsBox box;
  printed(box, "export child.yaml --out e", 0);
  box.write("e/masks.npz", "base: ../child.yaml\n");
  box.check_keeps("e/masks.npz", "export e/masks.npz --out e");

  Json manifest = Json::parse(box.read("e/manifest.json"));
  manifest["files"].push_back("old.npy");
  box.write("e/manifest.json", manifest.dump());
  box.shell("cp x.npy e/old.npy");
  printed(box, "export child.yaml --input e/old.npy --out e", 0);
  CHECK(box.read("e/old.npy") == box.read("x.npy"));
}

TEST_CASE("an option whose file name was forgotten does not take an input for its output") {
  const InputsBox box;
  box.shell("esesim run child.yaml --json a.json; cp a.json b.json");
  box.check_keeps("a.json", "check --junit a.json b.json");
  box.check_keeps("a.json", "run child.yaml --html a.json");
  box.check_keeps("child.yaml", "run --json child.yaml");
  box.check_keeps("child.yaml", "run --dram-trace child.yaml");
  box.check_keeps("child.yaml", "compare --json child.yaml eie");
  for (int time = 0; time < 2; ++time) {
    printed(box, "check a.json b.json --junit j.xml", 0);
    printed(box, "run child.yaml --json a.json --html a.html", 0);
  }
  box.shell("ln -s a.html link");
  box.check_refused("run child.yaml --html a.html --json link", {"two outputs"});
}

TEST_CASE("the hidden files of a killed command are cleared by the next, and a live one's stay") {
  const StudyBox box;
  // Each run opens its output and then waits at a pipe for its workload.
  const Outcome outcome = box.shell(R"sh(
    count() { ls -A | grep -c '^.esesim-[0-9]'; }
    mkfifo killed.yaml live.yaml; touch .esesim-notes
    esesim run -w killed.yaml --json killed.json & killed=$!
    esesim run -w live.yaml --json live.json >/dev/null & live=$!
    exec 3>killed.yaml 4>live.yaml
    kill -KILL $killed; wait $killed; count
    esesim run -w w.yaml --json next.json >/dev/null; count
    cat w.yaml >&4; exec 4>&-; wait $live; echo $?; count
    mkdir -p s/points e/.esesim-$killed; touch s/{,points/}.esesim-$killed-00ff e/.esesim-$killed/a
    esesim sweep -w w.yaml --vary pes=2 --out s >/dev/null
    esesim export -w w.yaml --out e >/dev/null
    find . -name '.esesim-*')sh");
  CHECK(outcome.out == "2\n1\n0\n0\n./.esesim-notes\n");
}

}  // namespace esesim::test

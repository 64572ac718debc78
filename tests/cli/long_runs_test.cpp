// A long run takes its values a chunk at a time. That must keep its memory flat, and change
// nothing.
#include <fmt/core.h>
#include <sys/resource.h>

#include "graph/random.hpp"
#include "run/tensor_uses.hpp"
#include "support/caps.hpp"
#include "support/catch.hpp"
#include "support/isolated.hpp"
#include "support/sandbox.hpp"
#include "workload/workload.hpp"

namespace esesim::test {
namespace {

long peak_megabytes(const Sandbox& box, const std::string& arguments) {
  const Json found = isolated([&] {
    const Outcome outcome = box.esesim("run " + arguments);
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    return Json{outcome.status, outcome.err, usage.ru_maxrss / 1024};
  });
  INFO(arguments << ": " << found[1]);
  REQUIRE(found[0] == 0);
  return found[2];
}

Array seeded_array(const Shape& shape) {
  Random random(1, "long runs");
  Array array{shape, std::vector<float>(element_count(shape))};
  std::ranges::generate(array.values, [&] { return random.signed_unit(); });
  return array;
}

void write_long_run_workloads(const Sandbox& box) {
  box.write("wide.yaml", "layers: [{type: fc, inputs: 512, outputs: 512, density: 0.01}]");
  box.write("cell.yaml", "layers: [{type: gru, inputs: 600, cells: 8}, {type: fc, outputs: 600}]");
  box.write("both_ways.yaml", "layers: [{type: gru, inputs: 600, cells: 8, bidirectional: true}]");
  box.write("image.yaml", "{input: [8, 64, 64], layers: [{type: conv, outputs: 8, kernel: 1}]}");
  box.write("swelling.yaml",
            "{input: [1, 8, 8], layers: [{type: conv, outputs: 256, kernel: 1}, "
            "{type: max_pool, kernel: 2}, {type: fc, outputs: 2, density: 0.01}]}");
  const std::string normed =
      "{type: fc, inputs: 256, outputs: 256, density: 0.01}, {type: layer_norm}, ";
  box.write("stages.yaml", "layers: [" + normed + "{type: fc, outputs: 256, density: 0.01}]");
  const std::string cell = "{type: gru, inputs: 8, cells: 4}, {type: fc, outputs: 256}, ";
  for (const std::string function : {"mean", "first"}) {
    box.write(function + ".yaml", "layers: [" + cell + normed + "{type: over_time, function: " +
                                      function + "}, {type: fc, outputs: 4}]");
  }
  box.write("attention.yaml",
            "layers: [{type: gru, inputs: 8, cells: 8}, {type: attention, heads: 2}, {type: fc, "
            "outputs: 4}]");
  box.write("maps.yaml",
            "{input: [8, 32, 32], layers: [{type: conv, outputs: 8, kernel: 1}, "
            "{type: group_norm, groups: 2}, {type: conv, outputs: 8, kernel: 1}]}");
  std::string splice = "<Splice> 300 100 [ -3 0 5 ] <LinearTransform> 1 300 [\n";
  for (int weight = 0; weight < 300; ++weight) {
    splice += fmt::format(" {}", weight % 7 - 3);
  }
  box.write("splice.nnet", splice + " ]");
}

}  // namespace

// Held whole, each of the longer runs takes 50 MB more at the least.
TEST_CASE("memory does not grow with the steps or the images") {
  const Sandbox box;
  write_long_run_workloads(box);
  const auto [arguments, steps] = GENERATE(table<std::string, int>({
      {"-w wide.yaml", 60},
      {"-w wide.yaml --timing-only --set memory.count=4", 60},
      {"-w wide.yaml --values-only", 60},
      {"catapult -w image.yaml", 30},
      {"catapult -w image.yaml --timing-only", 100},
      {"-w both_ways.yaml", 60},
      {"-w stages.yaml", 100},
      {"-w stages.yaml --values-only --set channels=1", 3000},
      {"-w mean.yaml --values-only", 100},
      {"-w first.yaml --values-only", 100},
      {"-w splice.nnet", 100},
  }));
  const long few = peak_megabytes(box, fmt::format("{} --steps {}", arguments, steps));
  const long many = peak_megabytes(box, fmt::format("{} --steps {}", arguments, 10 * steps));
  INFO(arguments << ": " << few << " MB, then " << many);
  CHECK((many < few + 16 || address_sanitizer));
}

TEST_CASE("the images of a CNN in stages are not held all at once") {
  const Sandbox box;
  write_long_run_workloads(box);
  const long few = peak_megabytes(box, "catapult -w maps.yaml --set images=100");
  const long many = peak_megabytes(box, "catapult -w maps.yaml --set images=1000");
  INFO(few << " MB, then " << many);
  CHECK((many < few + 16 || address_sanitizer));
}

TEST_CASE("a CNN's maps are not kept for every stream") {
  const Sandbox box;
  write_long_run_workloads(box);
  box.write_arrays("few.npy", {{"", seeded_array({128, 1, 8, 8})}});
  box.write_arrays("many.npy", {{"", seeded_array({1280, 1, 8, 8})}});
  const long few = peak_megabytes(box, "-w swelling.yaml --input few.npy");
  const long many = peak_megabytes(box, "-w swelling.yaml --input many.npy");
  INFO(few << " MB, then " << many);
  CHECK((many < few + 16 || address_sanitizer));
}

// The hashes are those of the same runs made in one chunk.
TEST_CASE("a run of many chunks gives what a whole one does") {
  const Sandbox box;
  write_long_run_workloads(box);
  box.write_arrays("streams.npy", {{"", seeded_array({5, 300, 600})}});
  box.write_arrays("images.npy", {{"", seeded_array({200, 1, 8, 8})}});
  box.write_arrays("long.npy", {{"", seeded_array({5, 900, 600})}});
  box.write_arrays("vectors.npy", {{"", seeded_array({3000, 1, 256})}});
  const auto [arguments, hash] = GENERATE(table<std::string, std::string>({
      {"-w cell.yaml --steps 30", "5dc037e0dccf68d2"},
      {"-w cell.yaml --input streams.npy --set channels=2", "0d60bb8da9f37881"},
      {"-w both_ways.yaml --steps 30 --set memory.count=3", "2dba270b700021a3"},
      {"-w wide.yaml --steps 700 --set channels=1", "77caf8b6feac7cb4"},
      {"-w swelling.yaml --input images.npy --set channels=24", "63909a5249871043"},
      {"catapult -w image.yaml --steps 11", "19d92eccf741fef4"},
      {"-w both_ways.yaml --steps 131 --set memory.count=3", "ba63e2dd8141615b"},
      {"-w both_ways.yaml --input long.npy --set channels=2", "91c9f5eeb4212ed0"},
      {"-w stages.yaml --steps 70", "fee03281816e879d"},
      {"-w stages.yaml --input vectors.npy --set channels=24", "27124786f10d3201"},
      {"-w mean.yaml --steps 1100 --set channels=9", "8b495670e75a579f"},
      {"-w first.yaml --steps 300 --set channels=5", "a51dfb5f36b62a99"},
      {"-w attention.yaml --steps 300", "bb0d7ca76334b344"},
      {"-w splice.nnet --steps 300 --set channels=7", "bea492d420dd4928"},
      {"catapult -w maps.yaml --set images=70", "8a93220fa123a779"},
  }));
  INFO(arguments);
  CHECK(box.report("run --output y.npy " + arguments)["check"]["output_hash"] == hash);
  CHECK(box.report("run --values-only --output z.npy " + arguments)["check"]["output_hash"] ==
        hash);
  CHECK((box.read("y.npy") == box.read("z.npy")));
}

TEST_CASE("labels are judged in every chunk of a long run") {
  const Sandbox box;
  write_long_run_workloads(box);
  const auto [workload, features] =
      GENERATE(table<std::string, std::size_t>({{"both_ways.yaml", 600}, {"stages.yaml", 256}}));
  const std::size_t streams = 40;
  const std::size_t steps = 100;
  box.write_arrays("x.npy", {{"", seeded_array({streams, steps, features})}});
  const std::string run = "run --values-only --input x.npy -w " + workload;
  box.report(run + " --output y.npy");
  const Array outputs = box.read_array("y.npy");
  const std::size_t classes = outputs.shape.back();
  Array labels{{streams, steps}, {}};
  for (std::size_t row = 0; row < streams * steps; ++row) {
    const auto scores = std::span(outputs.values).subspan(row * classes, classes);
    const auto best = static_cast<std::size_t>(std::ranges::max_element(scores) - scores.begin());
    labels.values.push_back(static_cast<float>(row % 4 == 0 ? (best + 1) % classes : best));
  }
  box.write_arrays("labels.npy", {{"", labels}});
  CHECK(box.report(run + " --labels labels.npy")["check"]["accuracy_percent"] == 75);
}

TEST_CASE("a long run's temporary files leave no trace, and it is refused if they have no room") {
  const Sandbox box;
  write_long_run_workloads(box);
  const std::string workload = GENERATE("stages.yaml", "both_ways.yaml");
  const std::string run = "esesim run --output y.npy -w " + workload + " --steps ";
  CHECK(box.shell("TMPDIR=missing " + run + "4").status == 0);  // A short run needs none.
  const std::string earlier = box.read("y.npy");
  box.shell("mkdir scratch");
  for (const std::string start : {"TMPDIR=missing ", "ulimit -f 2000; TMPDIR=scratch "}) {
    const Outcome outcome = box.shell(start + run + "200");
    INFO(start << outcome.err);
    CHECK(outcome.status == 2);
    CHECK(contains(outcome.err, "set TMPDIR"));
    CHECK((box.read("y.npy") == earlier));
  }
  CHECK(box.shell("TMPDIR=scratch " + run + "200").status == 0);
  CHECK(std::filesystem::is_empty(box.path("scratch")));
}

// Each of these would simulate for minutes before it came to the end.
TEST_CASE("a run is refused for its temporary files before it has taken long") {
  const Sandbox box;
  box.write("slow.yaml", "layers: [{type: fc, inputs: 8, outputs: 2000}]");
  box.write("late.yaml",
            "layers: [{type: gru, inputs: 1, cells: 600}, {type: fc, outputs: 1}, {type: exp}, "
            "{type: fc, outputs: 8192}]");
  box.write(
      "vast.yaml",
      "layers: [{type: fc, inputs: 8, outputs: 8}, {type: exp}, {type: fc, outputs: 4000000}]");
  box.write_arrays("x.npy", {{"", seeded_array({20'000, 1, 8})}});
  const std::string arguments =
      GENERATE("TMPDIR=missing esesim run -w slow.yaml --input x.npy",
               "TMPDIR=missing esesim run -w late.yaml --steps 2000",
               "ulimit -f 2000000; esesim run -w vast.yaml --steps 1000000 --values-only");
  const Outcome outcome = box.shell(capped("-t 10") + arguments + " --set channels=1 --set pes=1");
  INFO(arguments << ": " << outcome.err);
  CHECK(outcome.status == 2);
  CHECK(contains(outcome.err, "set TMPDIR"));
}

TEST_CASE("a run in stages asks the disk for no more than it will hold") {
  const Sandbox box;
  box.write("w.yaml",
            "layers: [{type: fc, inputs: 8, outputs: 256}, {type: layer_norm}, "
            "{type: fc, outputs: 2}]");
  const StagePlan plan =
      in_stages(load_workload(box.path("w.yaml").string(), 1).network, Abilities::maps_and_vectors);
  // The norm's operand and result in one version, and its operand in the other, take 32 MiB each.
  CHECK(scratch_bytes(plan, 32, 1024) == std::uint64_t{96} << 20U);
  CHECK(scratch_bytes(plan, 1, 1024) == 0);
}

TEST_CASE("a search does not pass over a point that had no room") {
  const Sandbox box;
  write_long_run_workloads(box);
  // One channel needs no file, and 32 do.
  const std::string search =
      "esesim search -w stages.yaml --steps 100 --vary channels=1,32 --maximise gops.useful --out "
      "s";
  const Outcome stopped = box.shell("TMPDIR=missing " + search);
  CHECK(stopped.status == 2);
  CHECK(contains(stopped.err, "set TMPDIR"));
  CHECK(box.shell(search).status == 0);
  CHECK(box.report("run s/best.yaml")["config"]["channels"] == 32);
}

TEST_CASE("the time of a step never depends on room for temporary files") {
  const Sandbox box;
  box.write("w.yaml",
            "layers: [{type: gru, inputs: 3000, cells: 8, bidirectional: true}, "
            "{type: fc, outputs: 2}]");
  // Only the longer run, which finds the steady state, needs a file.
  const std::string run = "run -w w.yaml --steps 2 --set skip_zeros=true";
  CHECK(box.shell("TMPDIR=missing esesim " + run + " --values-only").status == 0);
  CHECK(box.shell("TMPDIR=missing esesim " + run).status == 2);
  CHECK(std::lround(box.report(run)["cycles"]["per_step"].get<double>()) == 24'788);
}

TEST_CASE("a value that is not finite is blamed on the host's node that made it") {
  const Sandbox box;
  box.write("log.yaml",
            "layers: [{type: fc, inputs: 8, outputs: 8}, {type: log, name: culprit}, "
            "{type: exp, name: later}, {type: fc, outputs: 2}]");
  box.check_refused("run -w log.yaml --steps 2000", {"'culprit'", "not finite"});
}

TEST_CASE("the zeros of an input that is never held whole still count for advice") {
  const Sandbox box;
  box.write("thin.yaml", "activation_density: 0.1\nlayers: [{type: fc, inputs: 2048, outputs: 8}]");
  const Json report = box.report("run -w thin.yaml --set channels=1 --set memory.model=ideal");
  CHECK(contains(report["bottleneck"].get<std::string>(), "skip_zeros=true"));
}

TEST_CASE("timing alone needs no room for values, not even in the board's memory") {
  const Sandbox box;
  box.write("wide.csv", "Layer,M,N,K\nwide,600,8,1024\n");
  const std::string run =
      "run -w wide.csv --set channels=1024 --set pes=4 --set memory.chip_gbit=1";
  box.check_refused(run, {"memory.chip_gbit", "--timing-only"});
  box.write("tall.csv", "Layer,M,N,K\ntall,4200000,8,128\nvast,16000000,1000,60000\n");
  CHECK(box.report("inspect tall.csv")["total"]["macs"] == 4'300'800'000 + 960'000'000'000'000);
  const Outcome outcome = box.shell(capped("-v 500000") + "esesim " + run +
                                    " --timing-only --set memory.port_bits=4096");
  CHECK(outcome.status == 0);
  CHECK(outcome.out.starts_with("Warning     This is the timing of a larger memory"));
}

TEST_CASE("a refusal for size names what lifts it") {
  const Sandbox box;
  box.write("huge.yaml", "layers: [{type: fc, inputs: 100000, outputs: 100000}]");
  std::string thin = "%%MatrixMarket matrix coordinate pattern general\n500000 16000 16000\n";
  for (int column = 1; column <= 16000; ++column) {
    thin += fmt::format("500000 {}\n", column);
  }
  box.write("thin.mtx", thin);
  box.write("long.yaml", "layers: [{type: fc, inputs: 100000, outputs: 4, density: 0.001}]");
  box.check_refused("run -w huge.yaml", {"prune.density"});
  box.check_refused("run -w thin.mtx --set channels=1", {"raise bits.index"});
  box.check_refused("run -w thin.mtx --set channels=1 --set weights.format=dense",
                    {"weights.format=csc"});
  box.check_refused("run -w long.yaml --set pes=4096 --set channels=1", {"fewer pes"});
  box.check_refused("run --steps 100000 --output y.npy", {"leave out --output"});
  box.check_refused("run --steps 1000000", {"memory.count", "--timing-only"});
  write_long_run_workloads(box);
  box.check_refused("run -w stages.yaml --steps 100000 --output y.npy", {"leave out --output"});
  box.check_refused("run -w stages.yaml --steps 1000000", {"memory.count", "--timing-only"});
}

}  // namespace esesim::test

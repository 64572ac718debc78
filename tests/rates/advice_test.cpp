#include <fmt/core.h>

#include "rates/random_trial.hpp"
#include "run/advice.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"
#include "support/text.hpp"

namespace esesim::test {
namespace {

/// The settings after the first "try" of the Bottleneck line, as a reader finds them.
Settings first_advice(const Json& report) {
  const std::string line = report["bottleneck"];
  const std::string mark = "; try ";
  const std::size_t found = line.find(mark);
  if (found == std::string::npos) {
    return {};
  }
  const std::size_t start = found + mark.size();
  return split(line.substr(start, line.find(')', start) - start), ' ');
}

void check_advice(Trial (*make)(unsigned), unsigned count) {
  std::size_t ran = 0;
  std::size_t advised = 0;
  Settings misses;
  for (const unsigned seed : trial_seeds(count)) {
    const Trial trial = make(seed);
    INFO("seed " << seed << ": " << trial.text());
    const Json before = trial.report();
    if (before.is_null()) {
      continue;
    }
    ++ran;
    const std::string line = before["bottleneck"];
    const Settings advice = first_advice(before);
    CHECK(before["advice"] == Json(advice));
    if (advice.empty()) {
      CHECK(contains(line, "no key would help"));
      continue;
    }
    ++advised;
    const Json after = trial.report({}, advice);
    if (after.is_null() || after["cycles"]["total"] >= before["cycles"]["total"]) {
      misses.push_back(fmt::format(
          "{}\n  {}\n  {} cycles, then {}", trial.text(), line, before["cycles"]["total"].dump(),
          after.is_null() ? "a refusal" : after["cycles"]["total"].dump()));
    }
  }
  fmt::print("{} trials, {} with advice, which shortened {}\n", ran, advised,
             advised - misses.size());
  INFO(join(misses, "\n"));
  CHECK(100 * misses.size() <= 5 * advised);
  CHECK(100 * advised >= 85 * ran);  // saying nothing is no way to be right
}

}  // namespace

TEST_CASE("following the first advice shortens the runs of random sparse designs") {
  check_advice(random_sparse_trial, 200);
}

TEST_CASE("following the first advice shortens the runs of random dense designs") {
  check_advice(random_dense_trial, 150);
}

TEST_CASE("the bottleneck names a setting only once") {
  const auto line = [](const Settings& second) {
    return advise({{"b", "3%", {second, 50}, "less would", 1},
                   {"a", "97%", {{"x=1", "y=2"}, 50}, "more would", 2}},
                  100)
        .bottleneck;
  };
  CHECK(line({"y=2"}) == "a (97%; try x=1 y=2), then b (3%)");
  CHECK(line({"z=3"}) == "a (97%; try x=1 y=2), then b (3%; try z=3)");
  CHECK(line({}) == "a (97%; try x=1 y=2), then b (3%; no key would help much, but less would)");
}

TEST_CASE("channels without a stream are the bottleneck, and do no useful work") {
  const Sandbox box;
  box.write("fc.yaml", "layers: [{type: fc, inputs: 48, outputs: 128}]");
  box.write_arrays("rows.npy", {{"", {{20, 48}, std::vector<float>(960, 1)}}});
  box.write_arrays("batch.npy", {{"", {{20, 1, 48}, std::vector<float>(960, 1)}}});
  const Json one = box.report("run -w fc.yaml --input rows.npy");
  CHECK(one["time_percent"]["no_stream"] == 100 * 31.0 / 32);
  CHECK(one["time_percent"]["mac"].get<double>() ==
        Approx(100.0 * 20 * 48 * 128 / (32 * 32 * one["cycles"]["total"].get<double>())));
  const std::string line = one["bottleneck"];
  CHECK(line.starts_with("31 of 32 channels have no stream"));
  CHECK(contains(line, "read as one stream of 20 steps; a batch is [20, 1, features]"));
  CHECK(one["advice"][0] == "channels=1");
  CHECK(contains(box.esesim("run -w fc.yaml --input rows.npy").out,
                 "96.9% of all are in channels with no stream"));
  const std::string followed = join(one["advice"].get<Settings>(), " --set ");
  CHECK(box.report("run -w fc.yaml --input rows.npy --set " + followed)["cycles"]["total"] <
        one["cycles"]["total"]);

  const Json rounds = box.report("run -w fc.yaml --input batch.npy --set channels=16");
  CHECK(rounds["time_percent"]["no_stream"] == 100 * 12.0 / 32);
  CHECK(!contains(rounds["bottleneck"].get<std::string>(), "one stream"));
  for (const Json* report : {&one, &rounds}) {
    double sum = 0;
    for (const Json& share : (*report)["time_percent"]) {
      sum += share.get<double>();
    }
    CHECK(sum == Approx(100));
  }
}

TEST_CASE("PEs that wait for one with long rows are not the FIFOs' loss") {
  const Sandbox box;
  const auto report = [&](const std::vector<int>& full_rows, const std::string& more = "") {
    std::string text = fmt::format("%%MatrixMarket matrix coordinate real general\n64 300 {}\n",
                                   300 * full_rows.size());
    for (const int row : full_rows) {
      for (int column = 1; column <= 300; ++column) {
        text += fmt::format("{} {} 1\n", row, column);
      }
    }
    box.write("a.mtx", text);
    return box.report("run eie -w a.mtx --set pes=8" + more);
  };
  // These all fall to the first PE, of 8 or of 16.
  const Json skewed = report({1, 17, 33, 49});
  CHECK(skewed["time_percent"]["queue"] == 0);
  CHECK(skewed["bottleneck"].get<std::string>().starts_with("waiting for the busiest PE's rows"));
  CHECK(skewed["advice"] == Json{"pes=9"});
  CHECK(report({1, 17, 33, 49}, " --set pes=9")["cycles"]["total"] <
        skewed["cycles"]["total"].get<double>() / 3);

  // Every PE passes every column, so nothing gets below a cycle for each.
  const Json spread = report({1, 2, 3});
  CHECK(spread["advice"].empty());
  CHECK(contains(spread["bottleneck"].get<std::string>(),
                 "no key would help, but fewer non-zero inputs would"));
}

TEST_CASE("the advice names the limit of a memory, not the PEs that it starves") {
  const Sandbox box;
  box.write("fc.yaml", "layers: [{type: fc, inputs: 512, outputs: 512}]");
  const auto advice = [&](const std::string& settings) {
    return box.report(
        "run -w fc.yaml --timing-only --steps 4 --set channels=1 --set vector.lanes=32 " +
        settings)["advice"];
  };
  CHECK(advice("") == Json{"memory.port_bits=1024", "memory.bus_bits=128"});
  CHECK(advice("--set memory.bus_bits=16") == Json{"memory.bus_bits=32"});
  CHECK(advice("--set memory.port_bits=128") == Json{"memory.port_bits=256"});
  CHECK(advice("--set memory.burst_words=256 --set memory.fifo_words=64") ==
        Json{"memory.burst_words=16"});
}

TEST_CASE("no time goes to an ideal memory") {
  const Sandbox box;
  box.write("pool.yaml", "{input: [4, 6, 6], layers: [{type: max_pool, kernel: 2}]}");
  for (const std::string design : {"eie", "ese", "catapult"}) {
    const Json report = box.report("run " + design + " -w pool.yaml --set memory.model=ideal");
    CHECK(!contains(report["bottleneck"].get<std::string>(), "memory"));
    if (design != "catapult") {
      CHECK(report["time_percent"]["memory"] == 0);
      const Json& scheduler = report["scheduler"];
      CHECK(report["time_percent"]["control"].get<double>() *
                report["cycles"]["total"].get<double>() / 100 ==
            Approx(scheduler["fetch"].get<double>() + scheduler["store"].get<double>()));
    }
  }
}

}  // namespace esesim::test

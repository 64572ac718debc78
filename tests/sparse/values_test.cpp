#include <fmt/core.h>

#include "sparse/harness.hpp"

namespace esesim::test {
namespace {

/// An LSTM with peepholes and a projection. `density` and `heavy` are as for `random_rows`.
Graph lstm_network(Random& random, float density, std::size_t heavy) {
  constexpr std::size_t inputs = 9;
  constexpr std::size_t cells = 70;
  constexpr std::size_t outputs = 21;
  const auto matrix = [&](std::size_t rows, std::size_t columns) {
    return matrix_of(random_rows(random, rows, columns, density, heavy));
  };
  const auto vector = [&] { return random_rows(random, 1, cells, 1)[0]; };
  Cell cell;
  for (int gate = 0; gate < 4; ++gate) {
    cell.gates.push_back({matrix(cells, inputs),
                          matrix(cells, outputs),
                          vector(),
                          {},
                          gate == 2 ? std::vector<float>() : vector()});
  }
  cell.projection = matrix(outputs, cells);
  LoopBuilder builder;
  builder.begin_layer({"lstm", "lstm", true});
  builder.begin_loop();
  const View y = builder.tensor("y", outputs);
  const View c = builder.tensor("c", cells);
  add_cell_step(builder, cell,
                builder.load(builder.sequence({"x", Sequence::Role::input, inputs}), inputs), y, c);
  builder.store(builder.sequence({"y", Sequence::Role::output, outputs}), y);
  return builder.finish();
}

Array five_streams(Random& random) {
  return {{5, 3, 9}, random_rows(random, 1, std::size_t{5} * 3 * 9, 0.7F)[0]};
}

Settings random_timing(Random& random) {
  Settings settings;
  const auto set = [&](const char* key, const Settings& values) {
    settings.push_back(fmt::format("{}={}", key, pick(random, values)));
  };
  set("pes", {"1", "2", "3", "7", "16", "33", "71", "255", "1024"});
  set("fifo_depth", {"1", "2", "3", "8", "17", "256"});
  set("channels", {"1", "2", "3", "5", "8", "32"});
  set("skip_zeros", {"false", "false", "true"});
  set("memory.model", {"ddr3", "ddr3", "ddr3", "ideal"});
  set("memory.jitter_ns", {"0", "50", "900"});
  set("memory.port_bits", {"64", "512", "4096"});
  set("memory.fifo_words", {"1", "5", "256"});
  set("memory.queue_depth", {"1", "32"});
  set("buffers.entries", {"1", "2", "5", "512"});
  set("buffers.pointers", {"1", "3", "512"});
  set("buffers.weights", {"dram", "dram", "dram", "on_chip"});
  set("buffers.vectors", {"dram", "on_chip"});
  set("bits.index", {"1", "4", "7"});
  set("bits.pointer", {"7", "16", "19"});
  set("vector.lanes", {"1", "3", "64"});
  set("vector.multipliers", {"2", "16"});
  return settings;
}

}  // namespace

TEST_CASE("timing never changes values") {
  const auto [kind, density, heavy] = GENERATE(table<std::string, float, std::size_t>(
      {{"sparse", 0.1F, 0}, {"skewed", 0.02F, 16}, {"dense", 1, 0}, {"empty", 0, 0}}));
  Random random(1, kind);
  const Graph network = lstm_network(random, density, heavy);
  const Array input = five_streams(random);
  const Json usual = simulate("ese", {}, network, input);
  CHECK(usual["check"]["max_error"] < 0.02);
  for (int trial = 0; trial < 25; ++trial) {
    const Settings settings = random_timing(random);
    INFO(kind << ": " << join(settings, " "));
    const Json report = simulate("ese", settings, network, input);
    REQUIRE(report["outputs"] == usual["outputs"]);
    REQUIRE(report["check"] == usual["check"]);
  }
}

TEST_CASE("folding changes nothing in the report outside host") {
  Random random(2, "folding");
  const Graph network = lstm_network(random, 0.2F, 0);
  const Array input = five_streams(random);
  for (int trial = 0; trial < 12; ++trial) {
    Settings settings = trial == 0 ? Settings() : random_timing(random);
    settings.insert(settings.end(), {"skip_zeros=false",
                                     trial % 2 == 0 ? "bits.activation=16" : "bits.activation=4"});
    Json folded = simulate("ese", settings, network, input, true);
    Json apart = simulate("ese", settings, network, input, false);
    folded.erase("host");
    apart.erase("host");
    REQUIRE(Json::diff(folded, apart) == Json::array());
  }
}

TEST_CASE("sums beyond 32 bits are exact in folded channels") {
  const DenseRows rows = {std::vector<float>(3000, 1.999F), std::vector<float>(3000, -1.999F)};
  const Array input{{2, 1, 3000}, std::vector<float>(6000, 1.875F)};
  const Json report =
      simulate("ese", {"channels=32", "bits.weight=16"}, product_network(rows), input);
  CHECK(report["outputs"] == Json{11244.5, -11244.5, 11244.5, -11244.5});  // 3000 x 1.999 x 1.875
}

TEST_CASE("a PE far ahead of the others cannot deadlock the shared stream") {
  // Only PE 0 has weights in the first columns and only PE 1 in the last, each more than a buffer.
  DenseRows rows(64, std::vector<float>(40));
  for (std::size_t row = 0; row < rows.size(); ++row) {
    std::fill_n(rows[row].begin() + (row % 2 == 0 ? 0 : 20), 20, 0.5F);
  }
  const std::string depth = GENERATE("fifo_depth=1", "fifo_depth=64");
  const std::string half = GENERATE("buffers.entries=4", "buffers.entries=40");
  const Json report = simulate("ese", {"pes=2", "memory.port_bits=32", depth, half},
                               product_network(rows), one_step(std::vector<float>(40, 1)));
  CHECK(report["outputs"] == std::vector<float>(64, 10));
}

}  // namespace esesim::test

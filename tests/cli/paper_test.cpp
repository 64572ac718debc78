#include "support/catch.hpp"
#include "support/numpy.hpp"
#include "support/sandbox.hpp"

namespace esesim::test {

TEST_CASE("the default run is the ESE paper's, within 3% of its latency and 4% of its GOPS") {
  const Json report = Sandbox().report("run");
  CHECK(report["config"]["memory"]["model"] == "ddr3");
  CHECK(report["latency_us"]["per_step"].get<double>() == Approx(82.7).epsilon(0.03));
  CHECK(report["gops"]["issued"].get<double>() == Approx(282).epsilon(0.04));
  CHECK(report["gops"]["peak"] == 409.6);
  CHECK(report["check"]["bit_exact"] == true);
}

TEST_CASE("trained keyword spotters hear their recordings") {
  const auto data = outside_data();
  if (!data) {
    return;
  }
  for (const std::string model : {"small", "large"}) {
    const std::string stem = *data / "kws" / model;
    const Sandbox box;
    const Json report = box.report("run -w " + shell_word(stem + ".yaml") + " --input " +
                                   shell_word(stem + "_input.npy") + " --output y.npy");
    CHECK(report["check"]["bit_exact"] == true);
    const Array logits = box.read_array("y.npy");
    CHECK(largest_difference(logits, read_npy(Path(stem + "_expected.npy"))) < 0.25F);

    std::vector<std::string> labels;
    std::ifstream names(*data / "kws" / "labels.txt");
    std::copy(std::istream_iterator<std::string>(names), {}, std::back_inserter(labels));
    std::vector<std::string> heard;
    for (std::size_t stream = 1; stream <= 4; ++stream) {
      const auto last =
          std::span(logits.values).first(stream * logits.values.size() / 4).last(labels.size());
      heard.push_back(labels.at(std::ranges::max_element(last) - last.begin()));
    }
    CHECK(heard == std::vector<std::string>{"yes", "no", "_silence_", "_silence_"});
  }
}

}  // namespace esesim::test

#include <cmath>

#include "onnx/graphs.hpp"
#include "support/catch.hpp"
#include "support/error.hpp"
#include "support/numpy.hpp"

namespace esesim::test {
namespace {

Path exported_fixture(const std::string& name) { return source_folder() / "tests/fixtures" / name; }

Path array_file(const Path& stem) {
  const Path npy = Path(stem).replace_extension(".npy");
  return std::filesystem::exists(npy) ? npy : Path(stem).replace_extension(".npz");
}

void check_against(const Arrays& outputs, const Path& expected, float tolerance) {
  const Arrays wanted = read_arrays(expected);
  REQUIRE(outputs.size() == wanted.size());
  for (const auto& [name, array] : wanted) {
    CHECK(largest_difference(name.empty() ? outputs.begin()->second : outputs.at(name), array) <=
          tolerance);
  }
}

void check_export(const Path& workload, const Path& input, const Path& expected) {
  const Sandbox box;
  check_against(float_outputs(workload, read_arrays(input)), expected, 1e-5F);
  const Json report = box.report(
      fmt::format("run -w {} --input {} --output y.npz", shell_word(workload), shell_word(input)));
  CHECK(report["check"]["bit_exact"] == true);
  check_against(read_arrays(box.path("y.npz")), expected, 0.01F);
}

TEST_CASE("PyTorch's exports give PyTorch's outputs") {
  for (const char* name : {"gru", "gru_bidirectional", "lstm", "lstm_bidirectional", "lstm_pruned",
                           "lstm_stacked", "rnn", "rnn_relu", "tagger"}) {
    INFO(name);
    const Path folder = exported_fixture(name);
    check_export(folder / "model.onnx", array_file(folder / "onnx_input"),
                 array_file(folder / "onnx_expected"));
  }
  for (const char* name : {"gru_cell", "lstm_cell"}) {
    INFO(name);
    const Path folder = exported_fixture(name);
    check_export(folder / "streaming.yaml", folder / "input.npy", folder / "expected.npy");
  }
}

TEST_CASE("an export costs the cycles of the same layer list") {
  const Sandbox box;
  for (const char* name : {"gru", "gru_bidirectional", "lstm", "lstm_bidirectional", "lstm_pruned",
                           "lstm_stacked", "rnn", "rnn_relu", "tagger"}) {
    INFO(name);
    const auto cycles = [&](const char* file) {
      return box.report("run --steps 9 --set memory.model=ideal -w " +
                        shell_word(exported_fixture(name) / file))["cycles"];
    };
    CHECK(cycles("model.onnx") == cycles("workload.yaml"));
  }
}

TEST_CASE("the report says what the host does") {
  const Json report =
      Sandbox().report("run -w " + shell_word(exported_fixture("tagger") / "model.onnx"));
  CHECK(report["workload"]["on_host"] ==
        Json{"the embedding look-up of Gather node '/words/Gather'",
             "Softmax node '/softmax/Softmax'"});
  CHECK(report["workload"]["streams"] == 32);
  CHECK(report["config"]["steps"] == 4);
}

TEST_CASE("a streaming speech denoiser follows ONNX Runtime, with no copies of its state") {
  const auto data = outside_data();
  if (!data) {
    return;
  }
  const Sandbox box;
  const std::string run = "run -w " + shell_word(*data / "dtln/streaming.yaml");
  const Json report =
      box.report(run + " --output y.npy --input " + shell_word(*data / "dtln/input.npy"));
  CHECK(report["check"]["bit_exact"] == true);
  const Array output = box.read_array("y.npy");
  const Array expected = read_npy(*data / "dtln/expected.npy");
  CHECK(largest_difference(output, expected) <= 0.08F);
  double sum = 0;
  for (std::size_t index = 0; index < output.values.size(); ++index) {
    sum += std::abs(output.values[index] - expected.values[index]);
  }
  CHECK(sum / static_cast<double>(output.values.size()) <= 0.01);

  box.write("same.yaml",
            "layers:\n"
            "  - {type: lstm, inputs: 257, cells: 128, layers: 2, density: 1}\n"
            "  - {type: fc, outputs: 257, activation: sigmoid, density: 1}\n");
  CHECK(box.report(run)["cycles"] == box.report("run -w same.yaml")["cycles"]);
}

TEST_CASE("a small CNN reads its 8 on every engine") {
  const auto data = outside_data();
  if (!data) {
    return;
  }
  const Sandbox box;
  const Array expected = read_npy(*data / "mnist/expected.npy");
  for (const char* design : {"ese", "zhang-fpga15", "cnp", "nn-x"}) {
    INFO(design);
    const Json report = box.report(fmt::format("run {} -w {} --input {} --output y.npy", design,
                                               shell_word(*data / "mnist/mnist.onnx"),
                                               shell_word(*data / "mnist/input.npy")));
    CHECK(report["check"]["bit_exact"] == true);
    const Array output = box.read_array("y.npy");
    CHECK(std::ranges::max_element(output.values) - output.values.begin() == 8);
    CHECK(largest_difference(output, expected) <= 0.01F * expected.values[8]);
  }
}

}  // namespace
}  // namespace esesim::test

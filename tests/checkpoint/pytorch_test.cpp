#include <cmath>

#include "checkpoint/models.hpp"
#include "support/catch.hpp"
#include "workload/checkpoint/checkpoint.hpp"

namespace esesim::test {
namespace {

const std::vector<std::string> pytorch_models = {
    "lstm",        "lstm_stacked", "lstm_bidirectional", "lstm_projected",
    "lstm_pruned", "gru",          "gru_bidirectional",  "rnn",
    "rnn_relu",    "tagger",       "lstm_cell",          "gru_cell",
    "rnn_cell"};

Arrays named_arrays(const Path& path, const std::string& lone_name) {
  Arrays arrays = read_arrays(path);
  return arrays.contains("") ? Arrays{{lone_name, arrays.at("")}} : arrays;
}

void check_close(const Arrays& found, const Arrays& expected, float tolerance) {
  CHECK(found.size() == expected.size());
  for (const auto& [name, array] : expected) {
    INFO(name);
    CHECK(largest_difference(found.at(name), array) <= tolerance);
  }
}

/// `count` places of one axis, from `first` on. With no count, one place, and the axis goes.
Array slice_of(const Array& array, std::size_t axis, std::size_t first, std::size_t count = 0) {
  const std::size_t inner =
      element_count({array.shape.begin() + static_cast<int>(axis) + 1, array.shape.end()});
  Array part{array.shape, {}};
  part.shape[axis] = count;
  if (count == 0) {
    part.shape.erase(part.shape.begin() + static_cast<int>(axis));
  }
  for (std::size_t i = 0; i < array.values.size(); ++i) {
    if (i / inner % array.shape[axis] - first < std::max<std::size_t>(count, 1)) {
      part.values.push_back(array.values[i]);
    }
  }
  return part;
}

}  // namespace

TEST_CASE("checkpoints give PyTorch's outputs, and the same bits on any array") {
  const Sandbox box;
  for (const std::string& model : pytorch_models) {
    INFO(model);
    const Arrays expected = named_arrays(fixture_file(model, "expected"), "output");
    const std::string run = "run --output y.npz" + fixture_options(model);
    const Json report = box.report(run);
    CHECK(report["check"]["bit_exact"] == true);
    check_close(read_arrays(box.path("y.npz")), expected, 0.004F);

    const Json rounds = box.report(run + " --set channels=2 --set pes=3 --set skip_zeros=true");
    CHECK(rounds["workload"]["rounds"] == 2);
    CHECK(rounds["check"]["output_hash"] == report["check"]["output_hash"]);
  }
}

TEST_CASE("one stream's state has no stream axis, as in PyTorch") {
  const auto last_stream = [](Arrays arrays) {
    for (auto& [name, array] : arrays) {
      array = slice_of(array, name.starts_with("rnn.") ? 1 : 0, 2);
    }
    return arrays;
  };
  const Sandbox box;
  box.write_arrays("x.npz", last_stream(read_arrays(fixture_file("lstm_projected", "input"))));
  box.report("run --input x.npz --output y.npz -w " +
             shell_word(fixture_file("lstm_projected", "workload.yaml")));
  check_close(read_arrays(box.path("y.npz")),
              last_stream(read_arrays(fixture_file("lstm_projected", "expected"))), 0.004F);
}

TEST_CASE("a run continues from another's final state, bit for bit under one calibration") {
  const Sandbox box;
  const Arrays whole = read_arrays(fixture_file("gru", "input"));
  box.write_arrays("whole.npz", whole);
  const auto outputs = [&](const std::string& options) {
    box.report("run --calibration whole.npz --output y.npz -w " +
               shell_word(fixture_file("gru", "workload.yaml")) + options);
    return read_arrays(box.path("y.npz"));
  };
  const Arrays at_once = outputs(" --input whole.npz");
  box.write_arrays("rest.npz", {{"input", slice_of(whole.at("input"), 1, 4, 2)},
                                {"rnn.h0", outputs(" --input whole.npz --steps 4").at("rnn.hn")}});
  check_close(
      outputs(" --input rest.npz"),
      {{"output", slice_of(at_once.at("output"), 1, 4, 2)}, {"rnn.hn", at_once.at("rnn.hn")}}, 0);
}

TEST_CASE("scales come from the calibration file, and what exceeds them saturates") {
  const Sandbox box;
  box.write_arrays("w.npz", {{"weight", {{1, 1}, {1}}}});
  box.write("w.yaml", "weights: w.npz\nlayers: [{type: fc}]\n");
  box.write_arrays("x.npy", {{"", {{3, 1}, {0.25F, 3, -5}}}});
  box.write_arrays("small.npy", {{"", {{1, 1}, {0.75F}}}});
  const std::string run = "run -w w.yaml --input x.npy --output y.npy";
  CHECK(box.report(run)["check"]["saturations"] == 0);
  CHECK(box.read_array("y.npy").values == std::vector<float>{0.25F, 3, -5});
  CHECK(box.report(run + " --calibration small.npy")["check"]["saturations"] == 2);
  const float most = 32767.0F / 32768;
  CHECK(box.read_array("y.npy").values == std::vector<float>{0.25F, most, -most});

  box.write_arrays("wide.npy", {{"", seeded_array({2, 2}, 1)}});
  box.check_refused(run + " --calibration wide.npy", {"wide.npy", "[steps, 1]"});
}

TEST_CASE("a GRU can apply its reset gate before the recurrent product") {
  const Checkpoint weights(fixture_file("gru_cell", "weights"));
  const Array x = slice_of(read_npy(fixture_file("gru_cell", "input")), 0, 0);
  const std::size_t cells = 7;
  const auto affine = [&](const std::string& source, std::size_t row, std::span<const float> in) {
    const Array matrix = weights.read("cell.weight_" + source);
    return std::inner_product(in.begin(), in.end(), &matrix.values[row * in.size()],
                              weights.read("cell.bias_" + source).values[row]);
  };
  Array expected{{x.shape[0], cells}, {}};
  std::vector<float> h(cells);
  for (std::size_t step = 0; step < x.shape[0]; ++step) {
    const std::vector<float> in = slice_of(x, 0, step).values;
    const auto gate = [&](std::size_t row) {
      return 1 / (1 + std::exp(-affine("ih", row, in) - affine("hh", row, h)));
    };
    std::vector<float> reset(cells);
    for (std::size_t i = 0; i < cells; ++i) {
      reset[i] = gate(i) * h[i];
    }
    for (std::size_t i = 0; i < cells; ++i) {
      const float n =
          std::tanh(affine("ih", 2 * cells + i, in) + affine("hh", 2 * cells + i, reset));
      expected.values.push_back(std::lerp(n, h[i], gate(cells + i)));
    }
    h.assign(expected.values.end() - cells, expected.values.end());
  }
  const Sandbox box;
  box.write_arrays("x.npy", {{"", x}});
  box.write("w.safetensors", read_file(weights.path(), 1U << 20U));
  box.write("w.yaml",
            "weights: w.safetensors\nlayers: [{type: gru, name: cell, reset_after: false}]");
  box.report("run -w w.yaml --input x.npy --output y.npy");
  CHECK(largest_difference(box.read_array("y.npy"), expected) < 0.002F);
}

TEST_CASE("the host looks tokens up and normalises outputs, and the report says so") {
  const Sandbox box;
  box.write_arrays(
      "w.npz", {{"e.weight", {{3, 2}, {0, 0, 1, -1, 2, 2}}}, {"f.weight", {{2, 2}, {1, 0, 0, 1}}}});
  box.write("w.yaml",
            "weights: w.npz\nlayers: [{type: embedding, name: e}, {type: fc, name: f}, {type: "
            "log_softmax}]");
  box.write_arrays("x.npy", {{"", {{2}, {2, 1}}}});
  CHECK(box.report("run -w w.yaml --input x.npy --output y.npy")["workload"]["on_host"] ==
        Json{"the embedding look-up e", "the final log_softmax"});
  CHECK(largest_difference(box.read_array("y.npy"),
                           {{2, 2}, {-0.693147F, -0.693147F, -0.126928F, -2.126928F}}) < 1e-6F);
  CHECK(box.report("run -w w.yaml --steps 5")["check"]["bit_exact"] == true);
  for (const float token : {3.0F, -1.0F, 0.5F}) {
    box.write_arrays("x.npy", {{"", {{1}, {token}}}});
    box.check_refused("run -w w.yaml --input x.npy", {"x.npy", "token", "from 0 to 2"});
  }
}

TEST_CASE("inspect suggests a workload that has every matrix, in order") {
  const Sandbox box;
  const auto matrices = [&](const std::string& workload) {
    const Json report = box.report("run --timing-only -w " + shell_word(workload));
    std::vector<std::string> names;
    for (const Json& op : report["ops"]) {
      names.push_back(op["name"]);
    }
    return names;
  };
  for (const std::string& model : pytorch_models) {
    INFO(model);
    const Path weights = fixture_file(model, "weights");
    const std::string copy = "it's, {odd}" + weights.extension().string();
    box.write(copy, read_file(weights, 1U << 20U));
    box.write("w.yaml", box.report("inspect " + shell_word(copy))["workload"].get<std::string>());
    CHECK(matrices("w.yaml") == matrices(fixture_file(model, "workload.yaml")));
  }
}

TEST_CASE("inspect gives pruned tensors their own names, and says what it leaves out") {
  const Sandbox box;
  box.write_arrays("w.npz", {{"fc10.weight_orig", {{2, 2}, {1, 2, 3, 4}}},
                             {"fc10.weight_mask", {{2, 2}, {1, 0, 0, 0}}},
                             {"fc9.weight", seeded_array({2, 2}, 1)},
                             {"norm.weight", seeded_array({2}, 1)}});
  const Json report = box.report("inspect w.npz");
  CHECK(report["tensors"][0] == Json{{"name", "fc10.weight"},
                                     {"shape", {2, 2}},
                                     {"type", "float32"},
                                     {"nonzeros", 1},
                                     {"density", 0.25}});
  CHECK(report["workload"] ==
        "weights: w.npz\nlayers:\n"
        "  - {type: fc, name: fc9, activation: none}\n"
        "  - {type: fc, name: fc10, activation: none}\n"
        "# left out: norm, which is no recurrent, FC or embedding layer\n");
}

}  // namespace esesim::test

#pragma once

#include <fmt/core.h>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace esesim::test {

/// A name that means something in each of the formats written here.
inline const std::string awkward_name = R"(<b>"a, b"</b></script><!-- $end ?red? {0}&amp;)";

/// Writes a small LSTM, and returns a command that runs it in some hundreds of cycles.
inline std::string small_run(const Sandbox& box, const std::string& layer = "lstm") {
  box.write(
      "small.yaml",
      fmt::format("layers:\n  - {{type: lstm, name: {}, inputs: 12, cells: 24, density: 0.3}}\n",
                  Json(layer).dump()));
  return "run -w small.yaml --steps 2 --set channels=3 --set pes=4 ";
}

/// Writes a layer with weights of its own, which pruning ruins, and returns the option to use it.
inline std::string trained_layer(const Sandbox& box) {
  Array weights = {{16, 32}, {}};
  for (int index = 0; index < 16 * 32; ++index) {
    weights.values.push_back(static_cast<float>(index * 37 % 101 - 50) / 200);
  }
  box.write_arrays("trained.npz", {{"fc.weight", weights}});
  box.write("trained.yaml", "weights: trained.npz\nlayers:\n  - {type: fc, name: fc}\n");
  return "-w trained.yaml ";
}

/// Checks that two reports are the same, apart from `host`.
inline void check_same_counts(Json a, Json b) {
  a.erase("host");
  b.erase("host");
  CHECK(Json::diff(a, b) == Json::array());
}

}  // namespace esesim::test

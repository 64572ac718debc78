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

/// Only the `host` parts may differ.
inline void check_same_counts(Json a, Json b) {
  a.erase("host");
  b.erase("host");
  CHECK(Json::diff(a, b) == Json::array());
}

}  // namespace esesim::test

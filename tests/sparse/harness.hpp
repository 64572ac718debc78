#pragma once

#include <string>
#include <vector>

#include "config/design_file.hpp"
#include "graph/loop_builder.hpp"
#include "report/run_report.hpp"
#include "run/run.hpp"
#include "support/catch.hpp"
#include "support/isolated.hpp"
#include "support/matrices.hpp"
#include "support/text.hpp"
#include "support/workloads.hpp"

namespace esesim::test {

using Settings = std::vector<std::string>;

/// The graph of y = A x, where A has these rows.
inline Graph product_network(const DenseRows& rows) {
  LoopBuilder builder;
  builder.begin_layer({"layer", "fc"});
  builder.begin_loop();
  const View x =
      builder.load(builder.sequence({"x", Sequence::Role::input, rows[0].size()}), rows[0].size());
  builder.store(builder.sequence({"y", Sequence::Role::output, rows.size()}),
                builder.product(matrix_of(rows), x));
  return builder.finish();
}

/// A run's report, with its outputs under "outputs". It must be bit-exact.
inline Json simulate(const std::string& design, const Settings& settings, const Graph& network,
                     const Array& input, bool fold = true) {
  INFO(design << " " << join(settings, " "));
  Json report = isolated([&] {
    Job job{{.design = load_design(design, settings), .input = "given.npy", .fold = fold},
            workload_of(network),
            {}};
    job.stimulus = job.workload.interface->accept(network, {{"", input}}, std::nullopt);
    Arrays outputs;
    Json found = to_json(run(job, &outputs));
    found["outputs"] = outputs.begin()->second.values;
    return found;
  });
  REQUIRE(report["check"]["bit_exact"] == true);
  return report;
}

inline Array one_step(const std::vector<float>& values) { return {{1, values.size()}, values}; }

}  // namespace esesim::test

#pragma once

#include <functional>
#include <string>
#include <vector>

#include "support/json_fwd.hpp"

namespace esesim::bench {

/// Prints one figure with its unit, and what it should be if there is a target.
void print_row(const std::string& what, double figure, const std::string& unit,
               const std::string& target = {});

/// The least of three tries: other work on the machine can only add time.
double least(const std::function<double()>& measure);

struct Timed {
  double wall_s = 0;
  double peak_mb = 0;
  std::string out;
};
/// One whole `esesim` command.
Timed time_command(const std::vector<std::string>& arguments);
/// The JSON report of the `esesim run`, of three, that spent least time simulating.
Json quickest_run(std::vector<std::string> arguments);

// The sections.
void sparse_section();
void dram_section();
void dense_section();
void command_section();

}  // namespace esesim::bench

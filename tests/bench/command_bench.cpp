#include "bench/bench.hpp"
#include "support/json.hpp"

namespace esesim::bench {

void command_section() {
  print_row("esesim --help", 1e3 * fastest_of_three([] { return time_command({"--help"}).wall_s; }),
            "ms", "at most 20");
  print_row("esesim run", 1e3 * fastest_of_three([] { return time_command({"run"}).wall_s; }), "ms",
            "at most 250");

  const Timed long_run = time_command({"run", "--steps", "1000", "--json", "-"});
  const double simulate_s = Json::parse(long_run.out)["host"]["simulate_s"];
  print_row("esesim run --steps 1000", long_run.wall_s, "s");
  print_row("its reading, compiling and checking", long_run.wall_s / simulate_s - 1,
            "of the simulation", "at most 0.5");
  print_row("its memory", long_run.peak_mb, "MB", "at most 200");
}

}  // namespace esesim::bench

#include <fmt/core.h>

#include "bench/bench.hpp"
#include "study/dram/dram_replay.hpp"
#include "support/process_pool.hpp"

namespace esesim::bench {

void dram_section() {
  constexpr std::uint64_t requests = 1'000'000;
  const auto millions_a_second = [](SyntheticTrace kind) {
    const auto replay = [=] {
      return fmt::format("{}", replay_dram({}, synthetic_trace(kind, requests), 16).simulate_s);
    };
    return requests / 1e6 /
           fastest_of_three([&] { return std::stod(run_isolated(replay).value()); });
  };
  print_row("sequential reads, 16 outstanding", millions_a_second(SyntheticTrace::sequential),
            "M requests a second", "about 3");
  print_row("random reads, 16 outstanding", millions_a_second(SyntheticTrace::random),
            "M requests a second", "about 1");
}

}  // namespace esesim::bench

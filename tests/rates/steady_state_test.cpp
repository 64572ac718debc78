#include <fmt/core.h>

#include <cmath>

#include "rates/random_trial.hpp"
#include "report/peak_check.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace esesim::test {
namespace {

double per_step(const Json& report) { return report["cycles"]["per_step"]; }
double total_cycles(const Json& report) { return report["cycles"]["total"]; }

/// The long run is itself held to what its steps add to the total, which no buffer can hide.
void check_short_runs(Trial (*make)(unsigned), unsigned count) {
  const std::vector<unsigned> seeds = trial_seeds(count);
  std::size_t compared = 0;
  double worst = 0;
  for (const unsigned seed : seeds) {
    const Trial trial = make(seed);
    INFO("seed " << seed << ": " << trial.text());
    const Json brief = trial.takes_steps ? trial.report() : Json();
    if (brief.is_null()) {
      continue;
    }
    const Json lasting = trial.report(200);
    const double added = (total_cycles(lasting) - total_cycles(brief)) /
                         (200 - brief["config"]["steps"].get<double>());
    CHECK(per_step(brief) == Approx(per_step(lasting)).epsilon(0.1));
    CHECK(per_step(lasting) == Approx(added).epsilon(0.05));
    worst = std::max(worst, std::abs(per_step(brief) / per_step(lasting) - 1));
    ++compared;
  }
  fmt::print("{} trials; the worst is {:.1f}% out\n", compared, 100 * worst);
  CHECK(compared > seeds.size() * 3 / 4);
}

}  // namespace

TEST_CASE("a short run of a random sparse design finds the step of a long one") {
  check_short_runs(random_sparse_trial, 200);
}

TEST_CASE("a short run of a random dense design finds the step of a long one") {
  check_short_runs(random_dense_trial, 100);
}

}  // namespace esesim::test

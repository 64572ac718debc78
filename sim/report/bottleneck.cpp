#include "report/bottleneck.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/run_report.hpp"
#include "report/sparse_remedies.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

/// A cause, and where it stands among the others.
struct RankedCause {
  double rank;
  Cause cause;
};

std::string share_text(double share) { return fmt::format("{:.0f}%", 100 * share); }

Remedy best_remedy(const std::vector<RankedCause>& causes) {
  Remedy best;
  for (const RankedCause& entry : causes) {
    best.keep_better(entry.cause.remedy);
  }
  return best;
}

/// The losses of a channel that has a stream. The multipliers' own work comes first only if nothing
/// else is large, and a memory that is nearly always busy comes before all.
std::vector<RankedCause> losses(const Design& design, const TimeShares& time,
                                const SparseRemedies& remedies, double total) {
  const auto loss = [&](double cycles, std::string words, Remedy remedy, std::string otherwise) {
    return RankedCause{cycles / total,
                       {std::move(words), share_text(cycles / total * time.occupancy),
                        std::move(remedy), std::move(otherwise)}};
  };
  const bool channels_apart = design.sparse.skip_zeros && design.sparse.channels > 1;
  const Remedy more_pes = remedies.more_pes();
  std::vector<RankedCause> causes = {
      loss(time.memory, "waiting for memory", remedies.faster_memory(), "a nearer memory would"),
      loss(time.filler, "filler entries", remedies.fewer_fillers(),
           "shorter gaps between weights would"),
      loss(time.empty_column, "columns with nothing for a PE", remedies.fewer_columns(),
           design.sparse.skip_zeros ? "fewer non-zero inputs would" : "fewer columns would"),
      loss(time.queue, "PEs starved of activations", remedies.deeper_fifos(),
           "more even columns would"),
      loss(time.imbalance,
           channels_apart ? "waiting for the busiest PE of any channel"
                          : "waiting for the busiest PE's rows",
           remedies.even_load(), "splitting or pruning the longest rows would"),
      loss(time.vector, "the vector chain", remedies.wider_chain(),
           "fewer vector operations would"),
      loss(time.control, "the scheduler's overhead", {}, "more work in each phase would"),
      loss(time.start_and_end, "the first fetch and last write", remedies.quicker_start(),
           "more steps would spread it")};

  const double largest = std::ranges::max(causes, {}, &RankedCause::rank).rank;
  RankedCause multipliers = loss(time.mac, "the multipliers", more_pes, "fewer weights would");
  const bool compute_bound = multipliers.rank > 0.5 && largest < 0.1;
  multipliers.rank = compute_bound ? 1 : 0;
  causes.push_back(std::move(multipliers));

  if (const double busy = remedies.limits().busy_share(); busy > 0.85) {
    RankedCause& memory = causes.front();
    memory.rank = 2;
    memory.cause.size += fmt::format(", at {} of its bandwidth", share_text(std::min(busy, 1.0)));
    // A memory that just keeps up delays nothing yet, and a wider one pays only with quicker units.
    if (!worth_trying(memory.cause.remedy, total)) {
      memory.cause.remedy = best_remedy(causes);
    }
  }
  return causes;
}

/// Channels without a stream cost no time, but their multipliers could serve the streams that there
/// are. So the remedy drops them, and makes the best of the other changes.
RankedCause empty_channels(const Json& report, const Design& design, const Compiled& compiled,
                           const TimeShares& time, const std::vector<RankedCause>& others) {
  const std::size_t rounds = compiled.executable.layout.rounds();
  const std::size_t places = rounds * design.sparse.channels;
  Cause cause{
      fmt::format("{} of {} channels{} have no stream", with_commas(places - compiled.streams),
                  with_commas(design.sparse.channels), rounds > 1 ? " in the last round" : ""),
      share_text(1 - time.occupancy),
      {},
      "more streams would"};
  const bool recurrent = std::ranges::any_of(compiled.network.layers, &Layer::recurrent);
  if (compiled.streams == 1 && compiled.steps > 1 && !recurrent &&
      !report["config"]["input"].is_null()) {
    cause.words += fmt::format(
        ", as the input was read as one stream of {0} steps; a batch is [{0}, 1, features]",
        compiled.steps);
  }
  const Remedy best = best_remedy(others);
  cause.remedy.add("channels", ceil_div(compiled.streams, rounds));
  cause.remedy.settings.insert(cause.remedy.settings.end(), best.settings.begin(),
                               best.settings.end());
  cause.remedy.saved_cycles = best.saved_cycles;
  return {time.occupancy <= 0.5 ? 3 : (1 - time.occupancy) / time.occupancy, cause};
}

}  // namespace

void add_sparse_bottleneck(Json& report, const Design& design, const Compiled& compiled,
                           const SparseResult& result) {
  const TimeShares time = time_shares(design, compiled.executable.program, result);
  add_time_percent(report, time, result.board.cycles);

  const auto total = static_cast<double>(result.board.cycles);
  std::vector<RankedCause> ranked =
      losses(design, time, SparseRemedies(design, compiled, result, time), total);
  if (time.occupancy < 1) {
    ranked.push_back(empty_channels(report, design, compiled, time, ranked));
  }
  std::ranges::stable_sort(ranked, std::greater(), &RankedCause::rank);
  std::vector<Cause> causes;
  causes.reserve(ranked.size());
  for (RankedCause& entry : ranked) {
    causes.push_back(std::move(entry.cause));
  }
  add_bottleneck(report, causes, total);
}

}  // namespace esesim

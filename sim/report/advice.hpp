#pragma once

#include <string>
#include <vector>

#include "support/json_fwd.hpp"

/// The Bottleneck line of any engine: what takes the time, and the settings that would save some.
namespace esesim {

/// Settings to make together, as `--set` takes them. The saving is an estimate that only chooses
/// between remedies, and is never reported.
struct Remedy {
  std::vector<std::string> settings = {};
  double saved_cycles = 0;

  void add(std::string_view key, std::string_view value);
  void add(std::string_view key, std::uint64_t value) { add(key, std::to_string(value)); }
  /// Takes `other`'s place if that saves more.
  void keep_better(Remedy other);
};

struct Cause {
  std::string words;
  std::string size;  ///< such as "23%"
  Remedy remedy;
  std::string otherwise;  ///< what would help if no setting does
};

/// Whether a remedy saves enough of a run to stand out from the chance timing of its memory.
bool worth_trying(const Remedy& remedy, double run_cycles);

/// Adds `bottleneck` and `advice`. `causes` come with the most important first, and the line names
/// two: the first, and the next or, if no setting helps the first, the one that a setting helps
/// most.
void add_bottleneck(Json& report, const std::vector<Cause>& causes, double run_cycles);

}  // namespace esesim

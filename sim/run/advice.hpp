#pragma once

#include <cstdint>
#include <string>
#include <vector>

/// The Bottleneck line of any engine: what takes the time, and the settings that would save some.
namespace esesim {

/// Settings to make together, as `--set` takes them. The saving is an estimate that only chooses
/// between remedies, and is never reported.
struct Remedy {
  std::vector<std::string> settings = {};
  double saved_cycles = 0;

  /// The remedy of one setting. A value past the key's range gives no remedy.
  static Remedy of(std::string_view key, std::uint64_t value, double saved_cycles);

  void add(std::string_view key, std::string_view value);
  void add(std::string_view key, std::uint64_t value) { add(key, std::to_string(value)); }
  /// Becomes `other` if that saves more.
  void keep_better(Remedy other);
};

/// Something that takes a part of the run's time.
struct Cause {
  std::string words;
  std::string size;  ///< such as "23%"
  Remedy remedy;
  std::string otherwise;  ///< what would help if no setting does
  double rank = 0;        ///< The highest is the most important.
};

/// The largest value that a key of whole numbers takes.
unsigned max_setting(std::string_view key);

/// Whether a remedy saves enough of a run to stand out from the chance timing of its memory.
bool worth_trying(const Remedy& remedy, double run_cycles);

struct Advice {
  std::string bottleneck;
  std::vector<std::string> settings;  ///< those of the first cause that any setting helps
};

/// The bottleneck's sentence names
/// two causes: the first in rank, and the next or, if no setting helps the first, the one that a
/// setting helps most.
Advice advise(std::vector<Cause> causes, double run_cycles);

}  // namespace esesim

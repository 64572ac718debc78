#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "config/keys.hpp"
#include "graph/stages.hpp"
#include "support/array.hpp"
#include "support/files.hpp"
#include "workload/layout.hpp"

namespace esesim {

struct Capacity;
struct Check;
struct Cost;
struct Job;
struct Result;
struct Workload;

/// The size of a synthetic input, for a run that is given no file.
struct SyntheticSize {
  std::size_t streams = 1;
  std::optional<std::size_t> steps = {};  ///< empty leaves it to the workload
};

/// How a design takes a workload that runs in stages.
struct StageRules {
  Abilities abilities = Abilities::maps;
  Role image_role = stream_role;  ///< what a CNN's images are to it
  std::size_t lanes = 1;          ///< the streams that run side by side
  std::size_t streams = 1;        ///< those of a synthetic input
  bool shares_hardware = true;    ///< its layers take turns, so several stages can
  std::size_t value_bytes = 1;    ///< of each input and output in the board's memory
};

/// A kind of accelerator, as the rest of the program sees it. Each folder here defines one, and the
/// table in engines.cpp lists them. No other code knows which engines there are.
struct Engine {
  /// The keys that set its parameters, which live in `Design::params`.
  std::vector<Key> (*keys)();
  /// Refuses settings that are each in range but do not go together.
  void (*check)(const Design& design);
  /// Whether the values in a run decide its cycles, so that they cannot be left out.
  bool (*timing_needs_values)(const Design& design);
  /// Turns a workload into the form that this engine takes.
  SyntheticSize (*adapt)(const Design& design, Workload& workload);
  StageRules (*stage_rules)(const Design& design);
  /// The on-chip memories that a job's chip would have. It takes no simulation.
  std::vector<Capacity> (*capacities)(const Job& job);
  /// Compiles, simulates and checks a job. `result` already says what runs, and this fills in the
  /// rest but for the host's time. `outputs`, unless it is null, gets the values.
  void (*simulate)(const Job& job, Result& result, Arrays* outputs);
  /// Finds the values that the hardware would give, without simulating it.
  Check (*compute)(const Job& job, Arrays* outputs);
  /// Builds the whole netlist without running it, and calls `inspect` while it stands.
  void (*elaborate)(const Design& design, const std::function<void()>& inspect);
  /// Compiles a job, writes it to a folder for a test bench, and returns a summary for the user.
  /// `with_rtl` adds the hardware's sources. It is null for an engine that cannot.
  std::string (*export_job)(const Job& job, const Path& folder, bool with_rtl) = nullptr;

  /// The built-in script that draws its part of a run's page.
  const char* page_script = "";
  /// If it simulates identical modules only once, their name without its number.
  const char* folded_scope = "";

  /// Compiles a job and finds the size of its hardware, without simulating it. What needs a run,
  /// such as energy, is left empty. A process can do this only once.
  Cost (*price)(const Job& job) = nullptr;
  /// What a search varies if it is not told, in the form of `--vary`. `with_widths` adds the keys
  /// that trade accuracy for size.
  std::vector<std::string> (*search_axes)(const Design& design, bool with_widths) = nullptr;
  /// The memories that it is made for. Port i goes to memory i mod this number.
  unsigned memories = 1;
};

const Engine& engine_of(const Design& design);

/// The values of the key `engine`: all of them, or those that choose one `Engine`.
std::vector<std::string> engine_names(const Engine* engine = nullptr);
/// The keys of all engines, each marked with the engines that have it.
std::vector<Key> engine_keys();

}  // namespace esesim

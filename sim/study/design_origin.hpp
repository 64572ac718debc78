#pragma once

#include <set>

#include "config/design.hpp"
#include "support/files.hpp"
#include "support/json_fwd.hpp"

namespace esesim {

/// Where a run's design came from. A report keeps this, so that `check` can load the design file
/// as it is now and put the same command line on top.
struct DesignOrigin {
  std::optional<Path> file;         ///< absolute; empty for a preset or a pipe
  std::set<std::string> overrides;  ///< the keys that the command line set

  /// `source` is a design as the user named it.
  static DesignOrigin of_source(const std::string& source);
  /// The report's paths must be absolute.
  static DesignOrigin of_report(const Json& report);

  /// Adds the keys of "key=value" settings.
  void add_overrides(const std::vector<std::string>& settings);
  /// The overrides as "key=value" settings, with the values that they have in `design`.
  [[nodiscard]] std::vector<std::string> settings_in(const Design& design) const;
  /// Sets `config.design_file` and `config.overrides`, or removes them if there is no file.
  void write_into(Json& report) const;
};

}  // namespace esesim

#pragma once

#include <string>
#include <vector>

namespace esesim {

/// A signal's path without the leading `accelerator.`, which users may leave out.
std::string short_signal_name(const std::string& path);
/// Whether a shell pattern matches a signal's path or a scope above it. `*` also matches dots.
bool signal_matches(const std::string& pattern, const std::string& path);

/// The signals that `--trace` asks for. With no pattern, all but those of channels 1 and up.
class SignalSelection {
 public:
  explicit SignalSelection(const std::vector<std::string>& patterns = {});

  /// Whether a pattern could reach beyond channel 0, which is all that a folded netlist shows.
  [[nodiscard]] bool needs_every_channel() const;

  /// Offer every signal once, then call `require_matches`.
  bool takes(const std::string& path);
  /// Refuses a pattern that has matched nothing.
  void require_matches() const;

 private:
  struct Pattern {
    std::string text;
    bool matched = false;
    std::string deeper = {};  ///< a pattern that matches, if this one lacks only leading scopes
  };

  std::vector<Pattern> patterns_;
};

}  // namespace esesim

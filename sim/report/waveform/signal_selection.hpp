#pragma once

#include <string>
#include <vector>

namespace esesim {

/// A signal's path without the leading `accelerator.`, which users may leave out.
std::string short_signal_name(const std::string& path);
/// Whether a shell pattern matches a signal's path or a scope above it. `*` also matches dots.
bool signal_matches(const std::string& pattern, const std::string& path);

/// The signals that `--trace` asks for. With no pattern, it takes all but those of the copies that
/// an engine folds into one module, such as its channels from 1 up.
class SignalSelection {
 public:
  /// `folded_scope` is as `Engine` defines it.
  SignalSelection(const std::vector<std::string>& patterns, std::string folded_scope);

  /// Whether a pattern could reach beyond the first copy, which is all that a folded netlist shows.
  [[nodiscard]] bool needs_every_copy() const;
  /// Whether a signal belongs to a copy after the first.
  [[nodiscard]] bool is_later_copy(const std::string& path) const;
  [[nodiscard]] const std::string& folded_scope() const { return folded_scope_; }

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
  std::string folded_scope_;
};

}  // namespace esesim

#include "report/waveform/signal_selection.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "support/error.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

constexpr std::string_view top_scope = "accelerator.";

}  // namespace

std::string short_signal_name(const std::string& path) {
  return path.substr(path.starts_with(top_scope) ? top_scope.size() : 0);
}

bool signal_matches(const std::string& pattern, const std::string& path) {
  const std::string below = pattern + ".*";
  const auto matches = [&](const std::string& name) {
    return fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0 ||
           fnmatch(below.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
  };
  return matches(path) || matches(short_signal_name(path));
}

SignalSelection::SignalSelection(const std::vector<std::string>& patterns, std::string folded_scope)
    : folded_scope_(std::move(folded_scope)) {
  for (const std::string& list : patterns) {
    for (const std::string& pattern : split(list, ',')) {
      patterns_.push_back({std::string(trimmed(pattern))});
    }
  }
}

bool SignalSelection::is_later_copy(const std::string& path) const {
  const std::string name = short_signal_name(path);
  return !folded_scope_.empty() && name.starts_with(folded_scope_) &&
         !name.starts_with(folded_scope_ + "0");
}

bool SignalSelection::needs_every_copy() const {
  return std::ranges::any_of(patterns_, [&](const Pattern& pattern) {
    const std::string name = short_signal_name(lower_case(pattern.text));
    const std::string literal = name.substr(0, name.find_first_of("*?[\\"));
    return top_scope.starts_with(literal) || folded_scope_.starts_with(literal) ||
           is_later_copy(literal);
  });
}

bool SignalSelection::takes(const std::string& path) {
  if (patterns_.empty()) {
    return !is_later_copy(path);
  }
  bool taken = false;
  for (Pattern& pattern : patterns_) {
    if (signal_matches(pattern.text, path)) {
      taken = pattern.matched = true;
    } else if (!pattern.matched && signal_matches("*." + pattern.text, path)) {
      pattern.deeper = "*." + pattern.text;
    }
  }
  return taken;
}

void SignalSelection::require_matches() const {
  for (const Pattern& pattern : patterns_) {
    if (!pattern.matched) {
      refuse("--trace '{}' matches no signal; {}--list-signals shows them all", pattern.text,
             pattern.deeper.empty() ? "" : fmt::format("'{}' would, and ", pattern.deeper));
    }
  }
}

}  // namespace esesim

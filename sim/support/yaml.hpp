#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.hpp"

namespace esesim {

/// A YAML value that knows where it stood, so that every refusal can give the file and line.
struct Yaml {
  enum class Kind : std::uint8_t { null, scalar, list, map };

  Kind kind = Kind::null;
  std::string key;    ///< the key under which it stands in a map, as it was written
  std::string where;  ///< "file:line"
  std::string scalar;
  std::vector<Yaml> children;

  /// Refuses anything but a map with keys among `known`, in any letter case.
  void expect_keys(const std::vector<std::string>& known) const;
  /// The child under a lower-case key, unless it is absent or null.
  [[nodiscard]] const Yaml* find(std::string_view name) const;
  /// The same, but refuses if it is missing.
  [[nodiscard]] const Yaml& at(std::string_view name) const;

  [[nodiscard]] const std::vector<Yaml>& list() const;
  [[nodiscard]] const std::vector<Yaml>& map() const;
  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] std::int64_t integer(std::int64_t low, std::int64_t high) const;
  [[nodiscard]] double real(double low, double high) const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::size_t choice(const std::vector<std::string>& choices) const;

  [[noreturn]] void fail(std::string_view cause) const;
};

/// These refuse a file past 1 MiB, 16 levels, or 100,000 values once aliases are expanded.
Yaml parse_yaml(std::string text, std::string_view name);
Yaml read_yaml(const Path& path);
/// `text` as a YAML scalar, quoted if it needs to be.
std::string yaml_scalar(const std::string& text);

}  // namespace esesim

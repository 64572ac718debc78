#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "config/design.hpp"
#include "support/text.hpp"

namespace esesim {

using KeyValue = std::variant<std::monostate, bool, std::int64_t, double, std::string>;

/// One setting of a design. The table of these drives files, `--set`, `--vary`, `esesim config`,
/// the report and the manual.
struct Key {
  std::string name;  ///< dotted
  std::string help;
  std::string range;  ///< in words
  std::function<void(Design&, std::string_view)> set;
  std::function<KeyValue(const Design&)> get;
  std::vector<EngineKind> engines = {};  ///< that have this key; empty for all

  [[nodiscard]] bool applies_to(const Design& design) const;
};

/// Points at the member that a key sets.
template <class T>
using Field = T& (*)(Design&);

template <class T>
T read_field(Field<T> field, Design design) {
  return field(design);
}

Key integer_key(std::string name, Field<unsigned> field, unsigned low, unsigned high,
                std::string help);
Key power_of_two_key(std::string name, Field<unsigned> field, unsigned low, unsigned high,
                     std::string help);
Key real_key(std::string name, Field<double> field, double low, double high, std::string help);
Key flag_key(std::string name, Field<bool> field, std::string help);

/// `choices` are in the order of the enumeration.
template <class Enum>
Key choice_key(const std::string& name, Field<Enum> field, const std::vector<std::string>& choices,
               std::string help) {
  return {name, std::move(help), join(choices, ", "),
          [=](Design& design, std::string_view text) {
            field(design) = static_cast<Enum>(parse_choice(name, text, choices));
          },
          [=](const Design& design) {
            return choices.at(static_cast<std::size_t>(read_field(field, design)));
          }};
}

/// As a user would type it.
std::string value_text(const KeyValue& value);

}  // namespace esesim

#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace esesim {

enum class Align : std::uint8_t { left, right };

/// A table for the terminal, each column as wide as its widest cell.
///
///     Table table({{"layer", Align::left}, {"cycles"}});
///     table.add({"fc6", "24,310"});
///
/// The last cell of a row with too few cells runs on across the rest, which suits a reason or a
/// heading. Control characters are shown as escapes.
class Table {
 public:
  struct Column {
    std::string heading;
    Align align = Align::right;
  };

  explicit Table(const std::vector<Column>& columns);

  void add(std::vector<std::string> cells);
  /// The headings, unless all are empty, and then the rows.
  [[nodiscard]] std::string text(std::size_t indent = 0) const;

 private:
  std::vector<Align> aligns_;
  std::vector<std::size_t> widths_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace esesim

#pragma once

#include <cstdint>

/// Compressed sparse columns (CSC) with relative row indices, as ESE and EIE store weights.
///
/// Row r of a matrix belongs to PE r mod `pes`, and each PE's rows are stored column by column. An
/// entry holds a weight and the count of that PE's rows that were skipped before it. A gap too long
/// for the count takes a filler, which is an entry with weight 0 and the largest count. Pointers
/// say where each column's entries start.
namespace esesim::sparse {

/// An entry holds, from its lowest bit, the count of rows skipped and then the weight's code.
struct EntryFormat {
  unsigned weight_bits = 12;
  unsigned codebook_bits = 0;  ///< With 0 there is no codebook, and a weight is its own code.
  unsigned index_bits = 4;
  unsigned pointer_bits = 16;

  [[nodiscard]] unsigned code_bits() const {
    return codebook_bits > 0 ? codebook_bits : weight_bits;
  }
  [[nodiscard]] unsigned entry_bits() const { return code_bits() + index_bits; }
  [[nodiscard]] std::uint32_t max_skip() const { return (1U << index_bits) - 1; }
};

}  // namespace esesim::sparse

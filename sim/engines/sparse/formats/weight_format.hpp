#pragma once

#include "compile/quantise.hpp"
#include "sparse/params.hpp"
#include "sparse/program.hpp"

namespace esesim {

/// The PEs address a model's entries, and its pointers, by 32-bit counts of bits.
inline constexpr std::uint64_t most_stream_bytes = std::uint64_t{500} << 20U;

/// A matrix as the PEs read it. Row r belongs to PE r mod `pes`. Both streams are rows of one field
/// for each PE, packed least significant bit first.
struct EncodedMatrix {
  std::vector<sparse::Block> blocks;
  std::vector<std::uint8_t> entries;
  std::vector<std::uint8_t> pointers;
  std::uint64_t entry_count = 0;  ///< with fillers, without the padding that ends a block
};

/// Each PE's slice is stored by columns. An entry holds a weight and the count of that PE's rows
/// skipped before it; a longer gap takes a filler, with weight 0 and the largest count. A
/// weight of 0 has an entry like any other, so the layout follows from the pattern alone.
///
/// Columns are cut into blocks in which no PE has more entries than a buffer half holds or a
/// pointer can count, and all PEs start a block on the same row. The PEs can then never need rows
/// further apart than the buffer spans, which would deadlock. A column longer than a half is a
/// block of its own.
EncodedMatrix encode(const Matrix& matrix, const QuantisedMatrix& weights,
                     const sparse::Setup& setup);

}  // namespace esesim

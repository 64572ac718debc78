#pragma once

#include <cstdint>
#include <span>

#include "common/requantise.hpp"

/// The dense engines' numbers.
namespace esesim::dense {

/// A weight or a value of a map: a float32, or the integer of a fixed-point number, which a float
/// holds exactly. One set of buffers thus serves both formats.
using Operand = float;
/// A sum of products. A fixed-point one is an exact integer; a float32 one is rounded at each step.
using Sum = double;

/// In memory a number of 1 or 2 bytes is an integer, and one of 4 a float32.
void encode(std::span<const Operand> values, unsigned bytes_each, std::uint8_t* bytes);
/// The values are put `stride` apart.
void decode(const std::uint8_t* bytes, unsigned bytes_each, std::size_t count, Operand* values,
            std::size_t stride = 1);

}  // namespace esesim::dense

#pragma once

#include <cstdint>
#include <limits>
#include <span>

#include "common/vector_math.hpp"

/// The dense engines' numbers, defined once for hardware and references.
namespace esesim::dense {

/// A weight or a value of a map: a float32, or the integer of a fixed-point number, which a float
/// holds exactly. One set of buffers thus serves both formats.
using Operand = float;
/// A sum of products. A fixed-point one is an exact integer; a float32 one is rounded at each step.
using Sum = double;

/// How exact results become the values of a map: rescaling, activation and saturation.
struct Finish {
  double scale = 1;  ///< a power of two, to the map's scale or to that of a table's input
  double low = -std::numeric_limits<double>::infinity();  ///< a clip's bounds, after rescaling
  double high = std::numeric_limits<double>::infinity();
  double limit = 0;        ///< fixed-point values saturate here; 0 for float32
  Formula table = {};      ///< `look_up`, if the function is not a clip
  double table_scale = 1;  ///< from a table's integers to float32
};

/// Returns how many values saturated.
std::uint64_t finish(const Finish& rule, const std::int32_t* tables, std::span<const Sum> exact,
                     Operand* values);

/// In memory a number of 1 or 2 bytes is an integer, and one of 4 a float32.
void encode(std::span<const Operand> values, unsigned bytes_each, std::uint8_t* bytes);
/// The values are put `stride` apart.
void decode(const std::uint8_t* bytes, unsigned bytes_each, std::size_t count, Operand* values,
            std::size_t stride = 1);

}  // namespace esesim::dense

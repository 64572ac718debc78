#pragma once

#include <optional>
#include <string>

#include "support/array.hpp"
#include "support/element_type.hpp"

namespace esesim {

/// Deflate packs a constant 1,030 to 1, and weights that are 99.9% zeros about 300 to 1.
inline constexpr std::uint64_t most_zip_ratio = 500;
/// Small arrays may pack as tightly as they like.
inline constexpr std::uint64_t zip_allowance_bytes = 64U << 20U;
inline constexpr std::string_view zip_bomb_advice =
    "as a zip bomb does; if the data is real, save it uncompressed";

/// What a file says of one array.
struct ArrayHeader {
  Shape shape;
  std::optional<ElementType> type;  ///< none if the elements are not real numbers
  std::string type_name;
  bool big_endian = false;
  bool column_major = false;

  /// Refuses elements that are not real numbers, and shapes past the limits.
  [[nodiscard]] std::uint64_t data_bytes() const;
  /// Refuses if the file holds other than `data_bytes` for the array.
  void check_data_bytes(std::uint64_t stored) const;
};

/// An array's values as floats, in row-major order, a piece at a time. It refuses values that are
/// not finite, and data that ends before the array does or goes on after it.
class ArrayStream {
 public:
  /// `where` starts every refusal. `most_held` is the number of values that the file's size can
  /// account for; a compressed file may unpack to far more.
  ArrayStream(std::string where, ArrayHeader header, ByteReader read,
              std::size_t most_held = most_elements);

  [[nodiscard]] const std::string& where() const { return where_; }
  [[nodiscard]] const Shape& shape() const { return header_.shape; }
  [[nodiscard]] std::size_t most_held() const { return most_held_; }
  /// Refuses to keep more than `most_held` values in memory.
  void check_held(std::size_t values) const;

  /// The next values.
  void read(std::span<float> values);
  Array read_all();

 private:
  void read_stored(std::span<float> values);
  std::vector<float> read_all_stored();

  std::string where_;
  ArrayHeader header_;
  ByteReader read_;
  std::size_t most_held_;
  std::size_t count_ = 0;
  std::size_t stored_done_ = 0;
  std::vector<char> bytes_;
  std::vector<float> reordered_;  ///< a column-major array has to be read whole
  std::size_t reordered_done_ = 0;
};

}  // namespace esesim

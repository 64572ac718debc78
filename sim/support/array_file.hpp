#pragma once

#include <optional>
#include <string>

#include "support/array.hpp"
#include "support/element_type.hpp"
#include "support/files.hpp"

namespace esesim {

/// What a file says of one array.
struct ArrayHeader {
  Shape shape;
  std::optional<ElementType> type;  ///< none if the elements are not real numbers
  std::string type_name;
  bool big_endian = false;
  bool column_major = false;

  /// The size of the array's data. Refuses elements that are not real numbers, and shapes past the
  /// limits.
  [[nodiscard]] std::uint64_t data_bytes() const;
  /// Refuses if the file holds other than `data_bytes` for the array.
  void check_data_bytes(std::uint64_t stored) const;
};

/// An array's values as floats, in row-major order, a piece at a time. It refuses values that are
/// not finite, and data that ends before the array does or goes on after it.
class ArrayStream {
 public:
  /// `where` starts every refusal. `max_held` is the number of values that the file's size can
  /// account for; a compressed file may unpack to far more.
  ArrayStream(std::string where, ArrayHeader header, ByteReader read,
              std::size_t max_held = max_elements);

  [[nodiscard]] const std::string& where() const { return where_; }
  [[nodiscard]] const Shape& shape() const { return header_.shape; }
  [[nodiscard]] std::size_t max_held() const { return max_held_; }
  /// Refuses to keep more than `max_held` values in memory.
  void check_held(std::size_t values) const;

  /// Fills `values` with the next values of the array.
  void read(std::span<float> values);
  Array read_all();

 private:
  void read_stored(std::span<float> values);
  std::vector<float> read_all_stored();

  std::string where_;
  ArrayHeader header_;
  ByteReader read_;
  std::size_t max_held_;
  std::size_t count_ = 0;
  std::size_t stored_done_ = 0;
  std::vector<char> bytes_;
  std::vector<float> reordered_;  ///< a column-major array has to be read whole
  std::size_t reordered_done_ = 0;
};

/// A file of named arrays, which are read one at a time, on request.
class ArrayFile {
 public:
  virtual ~ArrayFile() = default;

  /// The arrays' names, in the file's order.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] virtual ArrayHeader header(const std::string& name) const = 0;
  [[nodiscard]] virtual ArrayStream open(const std::string& name) const = 0;

  [[nodiscard]] Shape shape(const std::string& name) const { return header(name).shape; }
  [[nodiscard]] Array read(const std::string& name) const { return open(name).read_all(); }

 protected:
  /// Refuses a repeated name, and names that are too long or too many.
  void add_name(const std::string& name);
  [[nodiscard]] std::size_t index_of(const std::string& name) const { return indices_.at(name); }

 private:
  std::vector<std::string> names_;
  std::map<std::string, std::size_t> indices_;
};

/// Opens a `.safetensors` file: the length of a JSON header, the header, and then the tensors'
/// bytes, which must fill the rest of the file with no gap or overlap.
std::shared_ptr<ArrayFile> open_safetensors(const Path& path);

}  // namespace esesim

#pragma once

#include <string>

#include "support/array.hpp"
#include "support/element_type.hpp"
#include "support/files.hpp"

/// NumPy's `.npy` format, versions 1 to 3.
namespace esesim {

struct NpyHeader {
  Shape shape;
  ElementType type = ElementType::float32;
  bool big_endian = false;
  bool fortran_order = false;
};

NpyHeader read_npy_header(const ByteReader& read);
/// Any real element type, byte order and layout. Refuses values that are not finite.
Array read_npy(const ByteReader& read);
Array read_npy(const Path& path);

/// What precedes the data of a row-major array; `descriptor` is NumPy's, such as "<f4".
std::string npy_header(const Shape& shape, std::string_view descriptor = "<f4");
/// The data that follows it.
std::string_view npy_data(const Array& array);

}  // namespace esesim

#pragma once

#include <string>

#include "support/array_file.hpp"
#include "support/files.hpp"

/// NumPy's `.npy` format, versions 1 to 3.
namespace esesim {

/// Reads the header of an array of any real type, byte order and layout. If the file's size is
/// given, it refuses a file that holds more or less data than the header says.
ArrayHeader read_npy_header(const ByteReader& read, std::optional<std::uint64_t> file_bytes);
/// Reads a whole array, and refuses values that are not finite.
Array read_npy(const Path& path);
/// Opens an array to be read a piece at a time.
ArrayStream open_npy(const Path& path);

/// What precedes the data of a row-major array; `descriptor` is NumPy's, such as "<f4".
std::string npy_header(const Shape& shape, std::string_view descriptor = "<f4");
/// The bytes that follow the header, for an array of floats.
std::string_view npy_data(const Array& array);

}  // namespace esesim

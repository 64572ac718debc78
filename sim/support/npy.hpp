#pragma once

#include <string>

#include "support/array_stream.hpp"
#include "support/files.hpp"

/// NumPy's `.npy` format, versions 1 to 3.
namespace esesim {

/// Any real element type, byte order and layout. `file_bytes`, if known, must be just enough.
ArrayHeader read_npy_header(const ByteReader& read, std::optional<std::uint64_t> file_bytes);
/// Refuses values that are not finite.
Array read_npy(const Path& path);
/// The same, a piece at a time.
ArrayStream open_npy(const Path& path);

/// What precedes the data of a row-major array; `descriptor` is NumPy's, such as "<f4".
std::string npy_header(const Shape& shape, std::string_view descriptor = "<f4");
/// The data that follows it.
std::string_view npy_data(const Array& array);

}  // namespace esesim

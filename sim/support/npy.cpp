#include "support/npy.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "support/error.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";

std::string take_bytes(const ByteReader& read, std::size_t count) {
  std::string bytes(count, '\0');
  if (read(bytes) != count) {
    refuse("the file is truncated: it ends within its header");
  }
  return bytes;
}

/// The header is a Python dictionary. This gives the text after `key` and its colon.
std::string_view header_field(std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) {
    refuse("the .npy header has no '{}'", key);
  }
  return trimmed(header.substr(colon + 1));
}

void parse_descriptor(std::string_view field, ArrayHeader& header) {
  using enum ElementType;
  // NumPy has no bfloat16; the libraries that add one save it as two plain bytes, V2.
  static const std::map<std::string_view, ElementType> types = {
      {"f2", float16}, {"f4", float32}, {"f8", float64}, {"i1", int8},   {"i2", int16},
      {"i4", int32},   {"i8", int64},   {"u1", uint8},   {"u2", uint16}, {"u4", uint32},
      {"u8", uint64},  {"b1", uint8},   {"V2", bfloat16}};
  field.remove_prefix(std::min<std::size_t>(field.size(), 1));
  const std::string_view descriptor =
      field.substr(0, std::min<std::size_t>(16, field.find_first_of("'\"")));
  const auto found = descriptor.empty() ? types.end() : types.find(descriptor.substr(1));
  header.type = found != types.end() ? std::optional(found->second) : std::nullopt;
  header.type_name = header.type ? element_name(*header.type) : std::string(descriptor);
  header.big_endian = descriptor.starts_with('>');
}

Shape parse_shape(std::string_view field) {
  const std::size_t end = field.find(')');
  if (!field.starts_with('(') || end == std::string_view::npos) {
    refuse("the .npy header's shape is damaged");
  }
  Shape shape;
  for (const std::string& extent : split(field.substr(1, end - 1), ',')) {
    if (!trimmed(extent).empty()) {
      shape.push_back(
          static_cast<std::size_t>(parse_integer("an array's extent", extent, 0, most_elements)));
    }
  }
  if (shape.size() > most_dimensions) {
    refuse("the array has more than {} dimensions", most_dimensions);
  }
  return shape;
}

}  // namespace

ArrayHeader read_npy_header(const ByteReader& read, std::optional<std::uint64_t> file_bytes) {
  const std::string start = take_bytes(read, npy_magic.size() + 2);
  const char version = start[npy_magic.size()];
  if (!start.starts_with(npy_magic) || version < 1 || version > 3) {
    refuse("this is not a NumPy .npy file");
  }
  const std::string length_bytes = take_bytes(read, version == 1 ? 2 : 4);
  std::uint32_t length = 0;
  std::memcpy(&length, length_bytes.data(), length_bytes.size());
  if (length > UINT16_MAX) {
    refuse("the .npy header claims {} bytes", length);
  }
  const std::string text = take_bytes(read, length);
  ArrayHeader header;
  parse_descriptor(header_field(text, "descr"), header);
  const std::string_view order = header_field(text, "fortran_order");
  header.column_major = order.starts_with("True");
  if (!header.column_major && !order.starts_with("False")) {
    refuse("the .npy header's fortran_order is damaged");
  }
  header.shape = parse_shape(header_field(text, "shape"));
  if (file_bytes && header.type) {
    const std::uint64_t header_bytes = start.size() + length_bytes.size() + length;
    header.check_data_bytes(*file_bytes - std::min(*file_bytes, header_bytes));
  }
  return header;
}

Array read_npy(const Path& path) { return open_npy(path).read_all(); }

ArrayStream open_npy(const Path& path) {
  const ByteReader read = byte_reader(std::make_shared<std::ifstream>(open_input(path)));
  const auto size = is_regular_file(path) ? std::optional(file_size(path)) : std::nullopt;
  const ArrayHeader header = at_place(path.string(), [&] { return read_npy_header(read, size); });
  return {path.string(), header, read};
}

std::string npy_header(const Shape& shape, std::string_view descriptor) {
  std::string text = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                 descriptor, fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  const std::size_t prefix = npy_magic.size() + 4;
  text.append(63 - (prefix + text.size()) % 64, ' ').push_back('\n');
  return std::string(npy_magic) + '\1' + '\0' + static_cast<char>(text.size() % 256) +
         static_cast<char>(text.size() / 256) + text;
}

std::string_view npy_data(const Array& array) {
  return {reinterpret_cast<const char*>(array.values.data()), array.values.size() * sizeof(float)};
}

}  // namespace esesim

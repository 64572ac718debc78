#include "support/array_file.hpp"

#include <algorithm>

#include "support/error.hpp"
#include "support/packed_file.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

constexpr std::size_t stream_piece_elements = 1U << 14U;

/// Reorders column-major values. Each pass moves one more axis from the innermost position to its
/// own.
std::vector<float> to_row_major(const Shape& shape, std::vector<float> values) {
  std::size_t block = values.size();
  for (std::size_t axis = 0; axis + 1 < shape.size() && block > 0; block /= shape[axis++]) {
    if (block == values.size()) {
      values = transposed(values, block / shape[axis], shape[axis], shape[axis]);
      continue;
    }
    for (std::size_t start = 0; shape[axis] > 1 && start < values.size(); start += block) {
      const std::span part = std::span(values).subspan(start, block);
      std::ranges::copy(transposed(part, block / shape[axis], shape[axis], shape[axis]),
                        part.begin());
    }
  }
  return values;
}

}  // namespace

std::uint64_t ArrayHeader::data_bytes() const {
  if (!type) {
    refuse("elements of type '{}' cannot be read as real numbers; save the array as float32",
           type_name);
  }
  return element_count(shape) * element_bytes(*type);
}

void ArrayHeader::check_data_bytes(std::uint64_t stored) const {
  if (stored != data_bytes()) {
    refuse(
        "{}: shape {} of {} takes {} bytes, but there are {}",
        stored < data_bytes() ? "the data is truncated" : "there is more data than the shape holds",
        shape_text(shape), type_name, with_commas(data_bytes()), with_commas(stored));
  }
}

ArrayStream::ArrayStream(std::string where, ArrayHeader header, ByteReader read,
                         std::size_t max_held)
    : where_(std::move(where)),
      header_(std::move(header)),
      read_(std::move(read)),
      max_held_(max_held) {
  at_place(where_, [&] { return header_.data_bytes(); });
  count_ = element_count(header_.shape);
}

void ArrayStream::check_held(std::size_t values) const {
  if (values > max_held_) {
    refuse("{}: it unpacks to more than {} values, {}", where_, with_commas(max_held_),
           zip_bomb_advice);
  }
}

void ArrayStream::read_stored(std::span<float> values) {
  const ElementType type = header_.type.value_or(ElementType::float32);
  const std::size_t size = element_bytes(type);
  while (!values.empty()) {
    const std::span piece = values.first(std::min(values.size(), stream_piece_elements));
    bytes_.resize(piece.size() * size);
    if (const std::size_t got = read_(bytes_); got < bytes_.size()) {
      refuse("the data is truncated: it ends after {} of {} values", stored_done_ + got / size,
             count_);
    }
    convert_elements(bytes_, type, header_.big_endian, piece);
    require_finite(piece, header_.shape, stored_done_, header_.column_major);
    stored_done_ += piece.size();
    values = values.subspan(piece.size());
  }
  // An archive verifies its checksum on reaching the end.
  if (char spare = 0; stored_done_ == count_ && read_(std::span(&spare, 1)) != 0) {
    refuse("there is more data than the shape {} holds", shape_text(header_.shape));
  }
}

/// Memory grows with the data that is really there, whatever the header claims.
std::vector<float> ArrayStream::read_all_stored() {
  check_held(count_);
  std::vector<float> values;
  while (values.size() < count_) {
    const std::size_t done = values.size();
    const std::size_t wanted = std::min(count_, done + stream_piece_elements);
    if (wanted > values.capacity()) {
      values.reserve(std::min(count_, 64 * wanted));
    }
    values.resize(wanted);
    at_place(where_, [&] { read_stored(std::span(values).subspan(done)); });
  }
  return values;
}

void ArrayStream::read(std::span<float> values) {
  if (!header_.column_major) {
    at_place(where_, [&] { read_stored(values); });
    return;
  }
  if (reordered_.empty()) {
    reordered_ = read_all().values;
  }
  std::ranges::copy(std::span(reordered_).subspan(reordered_done_, values.size()), values.begin());
  reordered_done_ += values.size();
}

Array ArrayStream::read_all() {
  std::vector<float> values = read_all_stored();
  return {header_.shape, header_.column_major ? to_row_major(header_.shape, std::move(values))
                                              : std::move(values)};
}

void ArrayFile::add_name(const std::string& name) {
  if (name.size() > 512 || names_.size() == 50'000) {
    refuse("the limits are 50,000 arrays, with names of 512 bytes");
  }
  if (!indices_.emplace(name, names_.size()).second) {
    refuse("two arrays are named '{}'", name);
  }
  names_.push_back(name);
}

}  // namespace esesim

#include "workload/onnx/tensor_proto.hpp"

#include <onnx/onnx_pb.h>

#include <cstring>

#include "support/element_type.hpp"
#include "support/error.hpp"

namespace esesim::importer {
namespace {

using onnx::TensorProto;

template <class Dims>
Layout declared_layout(const Dims& dims) {
  Integers extents;
  for (const std::int64_t extent : dims) {
    extents.push_back({extent});
  }
  return layout_of(extents);
}

/// Numbers in typed fields, as the raw data would hold them. Narrow ones lie in the low bytes.
std::string typed_bytes(const TensorProto& proto, std::size_t width) {
  std::string bytes;
  const auto append = [&](const auto& field, bool fits) {
    for (const auto& number : field) {
      if (!fits || width > sizeof(number)) {
        refuse("its values are not of its element type");
      }
      bytes.append(reinterpret_cast<const char*>(&number), width);
    }
  };
  const int type = proto.data_type();
  append(proto.float_data(), type == TensorProto::FLOAT);
  append(proto.double_data(), type == TensorProto::DOUBLE);
  append(proto.int32_data(), type != TensorProto::FLOAT);
  append(proto.int64_data(), type == TensorProto::INT64);
  append(proto.uint64_data(), type == TensorProto::UINT32 || type == TensorProto::UINT64);
  return bytes;
}

Integers integers_in(std::string_view bytes, ElementType type) {
  const std::size_t width = element_bytes(type);
  const std::size_t spare_bits = 64 - 8 * width;
  Integers integers(bytes.size() / width);
  for (std::size_t index = 0; index < integers.size(); ++index) {
    std::int64_t& value = integers[index].value;
    std::memcpy(&value, &bytes[index * width], width);
    value = type < ElementType::uint8 ? (value << spare_bits) >> spare_bits : value;
  }
  return integers;
}

}  // namespace

std::optional<ElementType> stored_type(std::int64_t type) {
  using enum ElementType;
  static const std::map<std::int64_t, ElementType> types = {
      {TensorProto::FLOAT, float32},   {TensorProto::DOUBLE, float64},
      {TensorProto::FLOAT16, float16}, {TensorProto::BFLOAT16, bfloat16},
      {TensorProto::INT8, int8},       {TensorProto::INT16, int16},
      {TensorProto::INT32, int32},     {TensorProto::INT64, int64},
      {TensorProto::UINT8, uint8},     {TensorProto::UINT16, uint16},
      {TensorProto::UINT32, uint32},   {TensorProto::UINT64, uint64},
      {TensorProto::BOOL, uint8}};
  return types.contains(type) ? std::optional(types.at(type)) : std::nullopt;
}

bool is_real_type(std::int64_t type) {
  return stored_type(type).value_or(ElementType::int8) < ElementType::int8;
}

bool is_integer_type(std::int64_t type) { return stored_type(type) && !is_real_type(type); }

Value TensorReader::read(TensorProto& proto) {
  const std::optional<ElementType> type = stored_type(proto.data_type());
  if (!type) {
    refuse("its element type, number {}, is not supported", proto.data_type());
  }
  const Layout layout = declared_layout(proto.dims());
  const std::size_t size = layout.size() * element_bytes(*type);
  std::string bytes;
  if (proto.data_location() == TensorProto::EXTERNAL) {
    std::map<std::string, std::string> entries;
    for (const auto& entry : proto.external_data()) {
      entries[entry.key()] = entry.value();
    }
    bytes = external.read(entries, size);
  } else if (proto.has_raw_data()) {
    bytes.swap(*proto.mutable_raw_data());
  } else {
    bytes = typed_bytes(proto, element_bytes(*type));
  }
  if (bytes.size() != size) {
    refuse("its shape {} needs {} bytes, but it has {}", shape_text(layout.shape), size,
           bytes.size());
  }
  if (is_integer_type(proto.data_type())) {
    Value value = Value::of(layout, integers_in(bytes, *type));
    value.type = *type;
    return value;
  }
  Reals reals(layout.size());
  convert_elements(bytes, *type, false, reals);
  return Value::of(layout, std::move(reals));
}

Value TensorReader::read(onnx::SparseTensorProto& proto) {
  const Layout layout = declared_layout(proto.dims());
  const Value stored = read(*proto.mutable_values());
  const auto values = stored.reals();
  const Value listed = read(*proto.mutable_indices());
  const std::vector<std::int64_t> indices = listed.numbers();
  // Indices are flat, or else a row of coordinates for each value.
  const Shape extents = listed.layout.rank() == 2 ? layout.shape : Shape{layout.size()};
  sparse_room_ += 64 * values->size();
  if (layout.size() == 0 || layout.size() > sparse_room_ ||
      indices.size() != values->size() * extents.size()) {
    refuse("its shape {} does not suit its {} values and {} indices", shape_text(layout.shape),
           values->size(), indices.size());
  }
  sparse_room_ -= layout.size();
  Reals dense(layout.size());
  auto index = indices.begin();
  for (const float value : *values) {
    std::size_t place = 0;
    for (const std::size_t extent : extents) {
      if (static_cast<std::size_t>(*index) >= extent) {
        refuse("index {} is outside its shape {}", *index, shape_text(layout.shape));
      }
      place = place * extent + static_cast<std::size_t>(*index++);
    }
    dense[place] = value;
  }
  Value value = Value::of(layout, std::move(dense));
  value.type = stored.type;
  return value;
}

}  // namespace esesim::importer

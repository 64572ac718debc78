#pragma once

#include <memory>
#include <variant>

#include "support/element_type.hpp"
#include "workload/interface.hpp"

namespace esesim::importer {

using Reals = std::vector<float>;
using Integers = std::vector<Integer>;
/// A constant's numbers, or where the elements of a computed tensor come from.
using Elements = std::variant<Reals, Integers, Views>;

/// What is known of one of a graph's tensors before any input is.
struct Value {
  Layout layout;
  std::shared_ptr<const Elements> elements;
  std::string initializer = {};  ///< its name, while the elements are in the file's order
  /// The type that the graph gives it, which decides its arithmetic. How the elements are held does
  /// not: a shape that was cast to floats is still held as `Integers`.
  ElementType type = ElementType::float32;
  std::shared_ptr<const HostSoftmax> softmax = nullptr;
  /// Zeros still to be put around it, as ONNX lists them. A convolution takes them as its padding.
  std::vector<std::size_t> padding = {};

  static Value of(Layout layout, Elements elements);

  [[nodiscard]] bool computed() const { return std::holds_alternative<Views>(*elements); }
  [[nodiscard]] bool integral() const { return std::holds_alternative<Integers>(*elements); }
  [[nodiscard]] bool whole_numbers() const { return type >= ElementType::int8; }
  [[nodiscard]] const Views& views() const { return std::get<Views>(*elements); }
  /// A constant's numbers. These refuse a computed tensor, and numbers of the wrong kind.
  [[nodiscard]] std::shared_ptr<const Reals> reals() const;
  [[nodiscard]] Integers integers() const;
  /// The same, but refuses free counts too.
  [[nodiscard]] std::vector<std::int64_t> numbers() const;
  /// The same elements, in the same order.
  [[nodiscard]] Value with_layout(Layout other) const;
  [[nodiscard]] std::size_t bytes() const;
};

Value integer_list(Integers integers);

}  // namespace esesim::importer

#include "workload/onnx/value.hpp"

#include <cmath>

#include "support/error.hpp"

namespace esesim::importer {
namespace {

constexpr std::string_view not_a_constant =
    "it needs a constant where it is given a computed tensor";

std::int64_t known_number(const Integer& integer) {
  if (integer.free()) {
    refuse("it needs a number where it is given the length of a free batch or time axis");
  }
  return integer.value;
}

}  // namespace

Value Value::of(Layout layout, Elements elements) {
  Value value{std::move(layout), std::make_shared<const Elements>(std::move(elements))};
  value.type = value.integral() ? ElementType::int64 : ElementType::float32;
  return value;
}

std::shared_ptr<const Reals> Value::reals() const {
  if (const auto* own = std::get_if<Reals>(elements.get())) {
    return {elements, own};
  }
  auto converted = std::make_shared<Reals>();
  for (const std::int64_t number : numbers()) {
    converted->push_back(static_cast<float>(number));
  }
  return converted;
}

Integers Value::integers() const {
  if (computed()) {
    refuse("{}", not_a_constant);
  }
  if (integral()) {
    return std::get<Integers>(*elements);
  }
  Integers converted;
  for (const float real : std::get<Reals>(*elements)) {
    if (real != std::trunc(real) || std::abs(real) > 0x1p62F) {
      refuse("it needs a whole number where it is given {}", real);
    }
    converted.push_back({static_cast<std::int64_t>(real)});
  }
  return converted;
}

std::vector<std::int64_t> Value::numbers() const {
  std::vector<std::int64_t> known;
  for (const Integer& integer : integers()) {
    known.push_back(known_number(integer));
  }
  return known;
}

Value Value::with_layout(Layout other) const {
  Value value = *this;
  value.layout = std::move(other);
  return value;
}

std::size_t Value::bytes() const {
  return computed() ? views().list().size() * (sizeof(View) + sizeof(std::uint32_t))
                    : layout.size() * (integral() ? sizeof(Integer) : sizeof(float));
}

Value integer_list(Integers integers) {
  const Layout layout{{integers.size()}};
  return Value::of(layout, std::move(integers));
}

}  // namespace esesim::importer

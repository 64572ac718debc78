#include "workload/cnn/cnn_windows.hpp"

#include "common/types.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "workload/sparse_matrix.hpp"

namespace esesim {
namespace {

/// One number for every axis, or a list with one for each.
Shape per_axis(const Yaml& value, std::size_t axes, std::int64_t least) {
  const auto number = [&](const Yaml& item) {
    return static_cast<std::size_t>(at_place(item.where, [&] {
      return parse_integer(value.key, item.scalar, least, most_matrix_side);
    }));
  };
  if (value.kind != Yaml::Kind::list) {
    Shape same(axes, number(value));
    return same;
  }
  if (value.children.size() != axes) {
    value.fail(fmt::format(
        "{} must be {}", value.key,
        axes == 1 ? "one number, as the input is 1-D" : "one number, or [rows, columns]"));
  }
  Shape numbers;
  for (const Yaml& item : value.children) {
    numbers.push_back(number(item));
  }
  return numbers;
}

}  // namespace

void pad_to_same(WindowAxis& window, std::size_t size) {
  const std::size_t reach = (ceil_div(size, window.stride) - 1) * window.stride + window.span();
  const std::size_t padding = std::max(reach, size) - size;
  window.pad_before = padding / 2;
  window.pad_after = padding - window.pad_before;
}

std::size_t count_windows(const WindowAxis& window, std::size_t size, bool round_up) {
  const std::size_t padded = window.pad_before + size + window.pad_after;
  const std::size_t slack = round_up ? window.stride - 1 : 0;
  if (window.span() > padded + slack) {
    refuse("a window of {} does not fit an input of {}", window.span(), padded);
  }
  const std::size_t count = (padded + slack - window.span()) / window.stride + 1;
  const bool last_is_outside = (count - 1) * window.stride >= window.pad_before + size;
  return round_up && last_is_outside ? count - 1 : count;
}

MapShape read_windows(const Yaml& entry, const MapShape& input, std::size_t axes,
                      const Shape& kernel, CnnLayer& layer) {
  const bool pools = layer.kind != CnnLayer::Kind::convolution;
  const auto numbers = [&](std::string_view key, const Shape& otherwise) {
    const Yaml* given = entry.find(key);
    return given != nullptr ? per_axis(*given, axes, 1) : otherwise;
  };
  const Shape kernels =
      kernel.empty() ? per_axis(entry.at("kernel"), axes, 1) : numbers("kernel", kernel);
  if (!kernel.empty() && kernels != kernel) {
    entry.fail(fmt::format("kernel is {}, but the trained filters are {}", shape_text(kernels),
                           shape_text(kernel)));
  }
  const Shape strides = numbers("stride", pools ? kernels : Shape(axes, 1));
  const Shape dilations = numbers("dilation", Shape(axes, 1));
  const Yaml* padding = entry.find("padding");
  const std::string word = padding != nullptr ? lower_case(padding->scalar) : "valid";
  const Shape pads = padding == nullptr || word == "valid" || word == "same"
                         ? Shape(axes)
                         : per_axis(*padding, axes, 0);
  const Yaml* ceil_mode = entry.find("ceil_mode");
  const bool round_up = ceil_mode != nullptr && ceil_mode->flag();

  MapShape output = input;
  for (std::size_t axis = 0; axis < axes; ++axis) {
    WindowAxis& window = axis + 1 == axes ? layer.columns : layer.rows;
    std::size_t& size = axis + 1 == axes ? output.width : output.height;
    window = {kernels[axis], strides[axis], dilations[axis], pads[axis], pads[axis]};
    if (pools && pads[axis] > window.kernel / 2) {
      entry.fail("a pooling layer's padding may be at most half of its kernel");
    }
    if (word == "same") {
      pad_to_same(window, size);
    }
    size = at_place(entry.where, [&] { return count_windows(window, size, round_up); });
  }
  return output;
}

}  // namespace esesim

#include "support/error.hpp"
#include "support/text.hpp"
#include "support/transformed.hpp"
#include "workload/layers/listed_layer.hpp"

namespace esesim {
namespace {

/// One number for every axis, or a list with one for each.
Shape per_axis(const Yaml& value, std::size_t axes, std::int64_t low) {
  const bool is_list = value.kind == Yaml::Kind::list;
  if (is_list && value.children.size() != axes) {
    value.fail(fmt::format(
        "{} must be {}", value.key,
        axes == 1 ? "one number, as the input is 1-D" : "one number, or [rows, columns]"));
  }
  const auto read = [&](const Yaml& item) { return listed_size(item, value.key, low); };
  return is_list ? transformed(value.children, read) : Shape(axes, read(value));
}

/// The entry's `kernel`, `stride`, `dilation`, `padding` and `ceil_mode`, with PyTorch's defaults.
/// `trained` is the size of the trained filters along each axis, or empty.
SlidingWindow read_window(const ListedLayer& layer, const Shape& trained) {
  const Yaml& entry = layer.entry;
  const std::size_t axes = layer.input.axes;
  const bool pools = layer.type != "conv";
  const auto numbers = [&](std::string_view key, const Shape& otherwise) {
    const Yaml* given = entry.find(key);
    return given != nullptr ? per_axis(*given, axes, 1) : otherwise;
  };
  const Shape kernels =
      trained.empty() ? per_axis(entry.at("kernel"), axes, 1) : numbers("kernel", trained);
  if (!trained.empty() && kernels != trained) {
    entry.fail(fmt::format("kernel is {}, but the trained filters are {}", shape_text(kernels),
                           shape_text(trained)));
  }
  const Shape strides = numbers("stride", pools ? kernels : Shape(axes, 1));
  const Shape dilations = numbers("dilation", Shape(axes, 1));
  const Yaml* padding = entry.find("padding");
  const std::string word = padding != nullptr ? lower_case(padding->scalar) : "valid";
  const Shape pads = word == "valid" || word == "same" ? Shape(axes) : per_axis(*padding, axes, 0);
  const bool round_up = flag_or(entry, "ceil_mode", false);

  SlidingWindow window{layer.input_shape()};
  for (std::size_t index = 0; index < axes; ++index) {
    const bool is_last = index + 1 == axes;
    WindowAxis& axis = is_last ? window.columns : window.rows;
    const std::size_t inputs = is_last ? window.input.width : window.input.height;
    axis = {kernels[index], strides[index], dilations[index], pads[index], pads[index]};
    if (pools && pads[index] > axis.kernel / 2) {
      entry.fail("a pooling layer's padding may be at most half of its kernel");
    }
    if (word == "same") {
      axis.pad_to_same(inputs);
    }
    axis.outputs = at_place(entry.where, [&] { return axis.count_windows(inputs, round_up); });
  }
  return window;
}

void require_spatial_axes(const ListedLayer& layer) {
  if (layer.input.axes == 0) {
    layer.entry.fail("this layer slides a window, but its input is a flat vector");
  }
}

/// Adds `node` with the entry's weights, which have `shape` in a checkpoint, its bias and its batch
/// normalisation.
View add_with_weights(const ListedLayer& layer, Node node, const Shape& shape) {
  const Yaml& entry = layer.entry;
  const LayerWeights& weights = layer.weights;
  node.matrix =
      at_place(entry.where, [&, matrix = weights.matrices("weight", {weights.name()}, shape)] {
        return layer.builder.graph.add_matrix(matrix[0]);
      });
  if (weights.option("bias", "bias", true)) {
    node.affine.shift = std::move(weights.vectors("bias", 1, shape[0])[0]);
  } else if (const Yaml* mean = entry.find("bias_mean")) {
    mean->fail("bias_mean is given, but the layer has no bias");
  }
  const View result = layer.add(std::move(node));
  if (const Yaml* module = entry.find("batch_norm")) {
    const Affine affine = weights.batch_norm(module->text(), shape[0]);
    return layer.add({.op = Op::affine, .inputs = {result}, .affine = affine}, false);
  }
  if (entry.find("eps") != nullptr) {
    entry.fail("eps belongs to a batch_norm, and this layer has none");
  }
  return result;
}

}  // namespace

ListedValue add_fully_connected(ListedLayer& layer) {
  layer.take_vector("weight");
  const std::size_t outputs = layer.weights.size("outputs", "weight", 0);
  return {add_with_weights(layer, {.op = Op::product}, {outputs, layer.input.views.size()})};
}

ListedValue add_convolution(ListedLayer& layer) {
  const Yaml& entry = layer.entry;
  require_spatial_axes(layer);
  const std::size_t inputs = layer.input_shape().channels;
  layer.expect_inputs(size_or(entry, "inputs", inputs), inputs);
  const Shape trained = layer.weights.trained_shape("weight", 2 + layer.input.axes);
  const Yaml* given = entry.find("groups");
  const bool depthwise = given != nullptr && lower_case(given->text()) == "depthwise";
  const std::size_t groups = depthwise ? inputs : size_or(entry, "groups", 1);
  const std::size_t implied = trained.empty() ? (depthwise ? inputs : 0) : trained[0];
  const std::size_t outputs = size_or(entry, "outputs", implied);
  if (inputs % groups != 0 || outputs % groups != 0) {
    entry.fail(fmt::format("{} groups do not divide {} input and {} output maps", groups, inputs,
                           outputs));
  }
  SlidingWindow window =
      read_window(layer, trained.empty() ? Shape() : Shape(trained.begin() + 2, trained.end()));
  window.groups = groups;
  Shape filters = {outputs, inputs / groups, window.rows.kernel, window.columns.kernel};
  if (layer.input.axes == 1) {
    filters.erase(filters.begin() + 2);
  }
  return {add_with_weights(layer, {.op = Op::convolution, .window = window}, filters),
          layer.input.axes};
}

ListedValue add_pooling(ListedLayer& layer) {
  Node node{.op = layer.type.ends_with("max_pool") ? Op::max_pool : Op::average_pool,
            .window = SlidingWindow::over_all(layer.input_shape())};
  if (!layer.type.starts_with("global")) {
    require_spatial_axes(layer);
    node.window = read_window(layer, {});
    node.window.count_padding =
        node.op == Op::average_pool && flag_or(layer.entry, "count_include_pad", true);
  }
  return {layer.add(std::move(node)), layer.input.axes};
}

ListedValue add_batch_norm(ListedLayer& layer) {
  const Affine affine =
      layer.weights.batch_norm(layer.weights.name(), layer.input_shape().channels);
  return {layer.add({.op = Op::affine, .affine = affine}), layer.input.axes};
}

}  // namespace esesim

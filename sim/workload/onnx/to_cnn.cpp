#include "workload/onnx/to_cnn.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "support/error.hpp"
#include "workload/onnx/weight_rows.hpp"

namespace esesim::importer {
namespace {

using Order = std::vector<std::uint32_t>;

/// How an operation's vector lies in a map.
struct Arrangement {
  MapShape shape;
  Order order = {};  ///< the vector's element at each place of the map; empty if they keep theirs

  bool operator==(const Arrangement&) const = default;
};

/// `first` and then `second`.
Order composed(const Order& first, Order second) {
  if (second.empty()) {
    return first;
  }
  for (std::uint32_t& place : second) {
    place = first.empty() ? place : first[place];
  }
  return second;
}

class CnnWriter {
 public:
  explicit CnnWriter(const Dataflow& flow) : flow_(flow), uses_(flow.uses()) {}

  Cnn write() {
    check_kinds();
    for (std::size_t index = uses_.size(); index-- > 0;) {
      if (uses_[index] > 0) {
        at_place(flow_.operations[index].node, [&] { pass_arrangement_back(index); });
      }
    }
    for (const Feed& feed : flow_.feeds) {
      add_input(feed);
    }
    for (std::size_t index = 0; index < uses_.size(); ++index) {
      if (uses_[index] > 0 && flow_.operations[index].kind != Operation::Kind::input) {
        at_place(flow_.operations[index].node, [&] { add_operation(index); });
      }
    }
    for (const GraphOutput& output : flow_.outputs) {
      at_place("output '" + output.name + "'", [&] { add_output(output); });
    }
    return std::move(cnn_);
  }

 private:
  void check_kinds() const {
    using enum Operation::Kind;
    const auto first_window = std::ranges::find(flow_.operations, window, &Operation::kind);
    for (std::size_t index = 0; index < uses_.size(); ++index) {
      const Operation& operation = flow_.operations[index];
      const bool adds =
          operation.kind == sum && operation.inputs.size() == 2 && operation.negated == 0;
      if (uses_[index] > 0 && !adds &&
          !std::set{input, window, product, affine, activate}.contains(operation.kind)) {
        refuse(
            "{} cannot be in one workload with {}; a workload file can cut the graph with `inputs` "
            "and `outputs`",
            operation.node,
            first_window == flow_.operations.end() ? "dense layers" : first_window->node);
      }
    }
  }

  /// The operation whose whole vector an operand is, and in which order.
  [[nodiscard]] std::pair<std::size_t, Order> source_of(const Runs& runs) const {
    const Order order = runs.source_order();
    const std::optional<std::size_t> source = flow_.whole(runs.ordered(order));
    if (!source) {
      refuse("it takes a slice or a join of maps, which a CNN cannot have");
    }
    return {*source, inverse(order)};
  }

  /// The host lays an input out as the first window that sees it needs it.
  void pass_arrangement_back(std::size_t index) {
    const Operation& operation = flow_.operations[index];
    if (operation.window) {
      auto [source, order] = source_of(operation.inputs[0]);
      wanted_[source] = {operation.window->input, std::move(order)};
    } else if (wanted_.contains(index) && operation.weights.empty()) {
      for (const Runs& runs : operation.inputs) {
        if (const auto source = flow_.whole(runs)) {
          wanted_[*source] = wanted_[index];
        }
      }
    }
  }

  /// Without the axes that count images, which must be those of the first input.
  [[nodiscard]] Shape image_shape(const Layout& layout) const {
    const std::vector<Mark>& marks = flow_.inputs[0].layout.marks;
    const bool one_image = marks.empty() && layout.rank() > 1 && layout.shape[0] == 1;
    for (std::size_t axis = 0; axis < marks.size(); ++axis) {
      if (layout.marks != marks || !layout.counts_only(axis, marks[axis].role)) {
        refuse("it is {}, but must have the batch axis first", layout.text(flow_.counts));
      }
    }
    const Shape shape(layout.shape.begin() + (one_image ? 1 : std::ssize(marks)),
                      layout.shape.end());
    return shape.empty() ? Shape{1} : shape;
  }

  void add_input(const Feed& feed) {
    if (feed.table) {
      refuse("{}: an embedding cannot feed a CNN", feed.node);
    }
    const GraphInput& input = flow_.inputs[feed.input];
    const std::size_t index = feed.operation;
    arranged_[index] =
        wanted_.contains(index) ? wanted_[index] : Arrangement{{input.layout.size()}};
    maps_[index] = cnn_.append_map(arranged_[index].shape);
    cnn_.inputs.push_back(
        {.name = input.name,
         .map = maps_[index],
         .shape = at_place("input '" + input.name + "'", [&] { return image_shape(input.layout); }),
         .order = inverse(arranged_[index].order)});
  }

  void add_output(const GraphOutput& output) {
    const auto [source, order] = source_of(output.value.runs());
    CnnPort port{.name = output.name,
                 .map = maps_.at(source),
                 .shape = image_shape(output.value.layout),
                 .order = composed(inverse(arranged_.at(source).order), order)};
    if (port.map < cnn_.inputs.size()) {
      refuse("no layer computes it");
    }
    if (const auto& softmax = output.value.softmax) {
      const Layout& layout = softmax->layout;
      if (layout.size_from(softmax->first_axis) != layout.size() ||
          layout.size_from(softmax->end_axis) != 1 ||
          (!layout.marks.empty() && layout.marks.back().axis >= softmax->first_axis)) {
        refuse("{}: attribute axis must cover the whole of one image's output", softmax->node);
      }
      port.softmax = true;
      port.logarithm = softmax->logarithm;
    }
    cnn_.outputs.push_back(std::move(port));
  }

  void add_operation(std::size_t index) {
    using enum Operation::Kind;
    const Operation& operation = flow_.operations[index];
    const auto [source, order] = source_of(operation.inputs[0]);
    const Arrangement& from = arranged_.at(source);
    CnnLayer layer = operation.window ? operation.window->layer : CnnLayer();
    layer.inputs = {maps_.at(source)};
    Arrangement to = from;
    if (operation.window) {
      insist_same(from, {operation.window->input, order});
      to = {operation.window->output};
      set_weights(layer, operation, {});
    } else if (operation.kind == product) {
      layer.rows.kernel = from.shape.height;
      layer.columns.kernel = from.shape.width;
      to = {{operation.size}};
      set_weights(layer, operation, composed(operation.order, from.order));
    } else if (operation.kind == sum) {
      const auto [other, other_order] = source_of(operation.inputs[1]);
      insist_same({from.shape, composed(other_order, from.order)}, arranged_.at(other));
      layer.kind = CnnLayer::Kind::add;
      layer.inputs.push_back(maps_.at(other));
    } else if (operation.kind == affine) {
      set_channel_scales(layer, operation.affine, from);
    } else if (fuse(operation.function, source)) {
      maps_[index] = maps_.at(source);
      arranged_[index] = from;
      return;
    } else {
      layer.kind = CnnLayer::Kind::activate;
      layer.function = operation.function;
    }
    layer.name = names_.insert(operation.name).second ? operation.name
                                                      : fmt::format("{}#{}", operation.name, index);
    maps_[index] = cnn_.append_layer(std::move(layer), to.shape);
    arranged_[index] = std::move(to);
  }

  static void insist_same(const Arrangement& given, const Arrangement& needed) {
    if (given != needed) {
      refuse("it takes a map that was reshaped or transposed, which only an FC layer can");
    }
  }

  /// Gives the function to the layer before, if nothing else needs that layer's result.
  bool fuse(const Function& function, std::size_t source) {
    const auto layer = std::ranges::find(cnn_.layers, maps_.at(source), &CnnLayer::output);
    if (layer == cnn_.layers.end() || uses_[source] != 1 ||
        layer->function != Function::identity()) {
      return false;
    }
    layer->function = function;
    return true;
  }

  static void set_weights(CnnLayer& layer, const Operation& operation, const Order& order) {
    if (operation.weights.empty()) {
      return;
    }
    const Weights& weights = operation.weights[0];
    const Affine affine = operation.affine.in_parts(weights.rows).value_or(Affine());
    require_finite_numbers(affine.shift);
    layer.bias = affine.shift;
    if (order.empty() && affine.scale.empty() && !weights.transposed) {
      require_finite_numbers(*weights.values);
      layer.weights = weights.values;
      return;
    }
    auto values = std::make_shared<Reals>();
    values->reserve(weights.rows * weights.columns);
    each_weight_row(weights, order, affine.scale, [&](std::span<const float> row) {
      values->insert(values->end(), row.begin(), row.end());
    });
    layer.weights = std::move(values);
  }

  /// What no layer before can take in becomes a depthwise convolution of 1 x 1.
  static void set_channel_scales(CnnLayer& layer, Affine affine, const Arrangement& map) {
    for (Reals* list : {&affine.scale, &affine.shift}) {
      require_finite_numbers(*list);
      if (list->size() > 1 && !map.order.empty()) {
        const Reals all = stretched(*list, map.order.size());
        list->resize(all.size());
        std::ranges::transform(map.order, list->begin(),
                               [&](std::uint32_t from) { return all[from]; });
      }
    }
    const std::optional<Affine> by_channel = affine.in_parts(map.shape.channels);
    if (!by_channel) {
      refuse("its constant varies within a map, but a CNN has one number for each channel");
    }
    layer.groups = map.shape.channels;
    layer.weights = std::make_shared<Reals>(by_channel->scale.empty() ? Reals(layer.groups, 1)
                                                                      : by_channel->scale);
    layer.bias = by_channel->shift;
  }

  const Dataflow& flow_;
  std::vector<std::size_t> uses_;
  Cnn cnn_;
  std::map<std::size_t, Arrangement> wanted_;  ///< all three by operation
  std::map<std::size_t, Arrangement> arranged_;
  std::map<std::size_t, std::size_t> maps_;
  std::set<std::string> names_;
};

}  // namespace

Cnn to_cnn(const Dataflow& flow) { return CnnWriter(flow).write(); }

}  // namespace esesim::importer

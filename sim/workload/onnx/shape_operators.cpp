#include <algorithm>

#include "workload/onnx/operators.hpp"
#include "workload/onnx/rearrange.hpp"

/// Operators that keep all of a tensor's elements, under another shape.
namespace esesim::importer {
namespace {

Integers first_extents(const Call& call) { return call.input(0).layout.extents(call.counts()); }

Values first_reshaped(const Call& call, const Integers& extents) {
  const Value& value = call.input(0);
  return {value.with_layout(reshaped(value.layout, extents, call.counts()))};
}

Values identity_node(Call& call) { return {call.input(0)}; }

Values dropout_node(Call& call) {
  if (call.trace.opset < 7 && call.integer("is_test", 0) == 0) {
    refuse("attribute is_test is 0, but training is not supported");
  }
  if (call.has_input(2) && call.scalar(2, "training_mode") != 0) {
    refuse("its input training_mode is true, but training is not supported");
  }
  return {call.input(0)};
}

Values reshape_node(Call& call) {
  const Integers old = first_extents(call);
  const std::optional<Integers> given = call.list("shape", 1);
  if (!given) {
    refuse("its input shape is missing");
  }
  Integers extents = *given;
  for (std::size_t axis = 0; axis < std::min(extents.size(), old.size()); ++axis) {
    if (extents[axis] == Integer() && call.integer("allowzero", 0) == 0) {
      extents[axis] = old[axis];
    }
  }
  if (const auto open = std::ranges::find(extents, Integer{-1}); open != extents.end()) {
    *open = {1};
    *open = product_of(old) / product_of(extents);
  }
  return first_reshaped(call, extents);
}

Values flatten_node(Call& call) {
  const Integers old = first_extents(call);
  const std::int64_t given = call.integer("axis", 1);
  const std::size_t axis = axis_within(given, old.size() + (given < 0 ? 0 : 1));
  return first_reshaped(
      call, {product_of(std::span(old).first(axis)), product_of(std::span(old).subspan(axis))});
}

Values squeeze_node(Call& call) {
  const Integers old = first_extents(call);
  const Places axes = call.axes("axes", 1, old.size()).value_or(Places());
  Integers extents;
  for (std::size_t axis = 0; axis < old.size(); ++axis) {
    if (axes.empty() ? old[axis] != Integer{1} : std::ranges::count(axes, axis) == 0) {
      extents.push_back(old[axis]);
    }
  }
  return first_reshaped(call, extents);
}

Values unsqueeze_node(Call& call) {
  Integers extents = first_extents(call);
  const std::size_t more = call.list("axes", 1).value_or(Integers()).size();
  if (more == 0) {
    refuse("it has no axes");
  }
  Places axes = call.axes("axes", 1, extents.size() + more).value_or(Places());
  std::ranges::sort(axes);
  for (const std::size_t axis : axes) {
    extents.insert(extents.begin() + static_cast<std::ptrdiff_t>(axis), {1});
  }
  return first_reshaped(call, extents);
}

Values transpose_node(Call& call) {
  const std::size_t rank = call.input(0).layout.rank();
  const Places axes = call.axes("perm", 1, rank).value_or(places_from(call, rank - 1, rank, -1));
  if (axes.size() != rank) {
    refuse("attribute perm has {} axes, but its input has {}", axes.size(), rank);
  }
  return {permuted(call, call.input(0), axes)};
}

Values expand_node(Call& call) {
  const Layout wanted = layout_of(call.constant(1, "shape").integers());
  const Layout layout = common_layout({call.input(0).layout, wanted}, call.counts());
  return {broadcast(call, call.input(0), layout)};
}

/// Each axis gets a new one in front, which is widened and then merged with it.
Values tile_node(Call& call) {
  const Integers old = first_extents(call);
  const Integers repeats = call.constant(1, "repeats").integers();
  if (repeats.size() != old.size() || call.has_input(2)) {
    refuse("its input repeats must have a number for each of {} axes", old.size());
  }
  Integers split;
  Integers widths;
  Integers merged;
  for (std::size_t axis = 0; axis < old.size(); ++axis) {
    split.insert(split.end(), {{1}, old[axis]});
    widths.insert(widths.end(), {repeats[axis], {1}});
    merged.push_back(repeats[axis] * old[axis]);
  }
  const Value narrow = first_reshaped(call, split)[0];
  const Value wide =
      broadcast(call, narrow, common_layout({narrow.layout, layout_of(widths)}, call.counts()));
  return {wide.with_layout(reshaped(wide.layout, merged, call.counts()))};
}

Values concat_node(Call& call) {
  const std::int64_t axis =
      call.trace.opset < 4 ? call.integer("axis", 1) : call.attribute<std::int64_t>("axis");
  const std::size_t rank = call.input(0).layout.rank();
  Values parts;
  for (std::size_t index = 0; index < call.inputs.size(); ++index) {
    if (parts.emplace_back(call.input(index)).layout.rank() != rank) {
      refuse("its inputs differ in their numbers of axes");
    }
  }
  return {joined(call, parts, axis_within(axis, rank))};
}

/// Pads one axis with the tensor's own elements.
Value padded_with_own(Call& call, const Value& value, std::size_t axis, std::size_t before,
                      std::size_t after, const std::string& mode) {
  const auto extent = static_cast<std::int64_t>(value.layout.shape[axis]);
  if (extent == 0) {
    refuse("it pads an empty tensor");
  }
  Places places = places_from(call, 0, before + value.layout.shape[axis] + after);
  const std::int64_t period = mode == "wrap" ? extent : std::max<std::int64_t>(2 * extent - 2, 1);
  for (std::size_t& place : places) {
    const auto at = static_cast<std::int64_t>(place - before);
    const std::int64_t phase = (at % period + period) % period;
    const std::int64_t repeated = phase < extent ? phase : period - phase;
    place = static_cast<std::size_t>(mode == "edge" ? std::clamp<std::int64_t>(at, 0, extent - 1)
                                                    : repeated);
  }
  return taken(call, value, axis, places);
}

Values pad_node(Call& call) {
  Value value = call.input(0);
  const std::size_t rank = value.layout.rank();
  const Places axes = call.axes("axes", 3, rank).value_or(places_from(call, 0, rank));
  const std::vector<std::int64_t> pads =
      integer_list(call.list("pads", 1).value_or(Integers())).numbers();
  if (pads.size() != 2 * axes.size()) {
    refuse("pads has {} numbers for {} axes", pads.size(), axes.size());
  }
  Places amounts(2 * rank);
  for (std::size_t index = 0; index < pads.size(); ++index) {
    const std::size_t axis = axes[index % axes.size()];
    const auto amount = static_cast<std::size_t>(pads[index]);
    if (amount > max_elements || (amount > 0 && !value.layout.marks_on(axis).empty())) {
      refuse("pads has {} for axis {}; it may not be negative, or pad the batch or time axis",
             pads[index], axis);
    }
    amounts[index < axes.size() ? axis : rank + axis] = amount;
  }
  const auto mode = call.choice("mode", {"constant", "reflect", "edge", "wrap"});
  if (mode == "constant") {
    const float fill =
        call.has_input(2) ? call.scalar(2, "constant_value") : call.attribute("value", 0.0F);
    if (fill != 0 || !value.computed() || amounts == Places(2 * rank)) {
      return {padded(call, value, amounts, fill)};
    }
    value.padding = amounts;
    return {value};
  }
  for (const std::size_t axis : axes) {
    value = padded_with_own(call, value, axis, amounts[axis], amounts[rank + axis], mode);
  }
  return {value};
}

}  // namespace

Operators shape_operators() {
  constexpr auto compiler = Operator::Place::compiler;
  constexpr auto softmax = Operator::Takes::softmax;
  return {
      {"Identity", compiler, identity_node, {}, softmax},
      {"Dropout", compiler, dropout_node, {"is_test", "ratio", "seed"}, softmax},
      {"Reshape", compiler, reshape_node, {"shape", "allowzero"}, softmax},
      {"Flatten", compiler, flatten_node, {"axis"}, softmax},
      {"Squeeze", compiler, squeeze_node, {"axes"}, softmax},
      {"Unsqueeze", compiler, unsqueeze_node, {"axes"}, softmax},
      {"Transpose", compiler, transpose_node, {"perm"}},
      {"Expand", compiler, expand_node},
      {"Tile", compiler, tile_node},
      {"Concat", compiler, concat_node, {"axis"}},
      {"Pad", compiler, pad_node, {"mode", "pads", "value"}},
  };
}

}  // namespace esesim::importer

// The part of `Interface` that finds a run's streams and steps in the shapes of users' arrays.
#include "support/error.hpp"
#include "workload/interface.hpp"

namespace esesim {
namespace {

/// A model for a batch of one starts with an unmarked axis of 1, which can count streams instead.
bool starts_with_spare_axis(const Layout& layout) {
  return layout.rank() > 0 && layout.shape[0] == 1 && layout.marks_on(0).empty();
}

/// Whether an array is [steps, features].
bool is_plain_stream(const Layout& layout) {
  return layout.rank() == 2 && layout.marks == std::vector<Mark>{{step_role, 0}};
}

/// The shape of one image. `marks` are those of the first input, which every array must share.
Shape image_shape(const Layout& layout, const std::vector<Mark>& marks, const Counts& counts) {
  for (std::size_t axis = 0; axis < marks.size(); ++axis) {
    if (layout.marks != marks || !layout.counts_only(axis, marks[axis].role)) {
      refuse("it is {}, but must have the batch axis first", layout.text(counts));
    }
  }
  const bool one_image = marks.empty() && layout.rank() > 1 && layout.shape[0] == 1;
  const Shape shape(layout.shape.begin() + (one_image ? 1 : std::ssize(marks)), layout.shape.end());
  return shape.empty() ? Shape{1} : shape;
}

/// What comes before `image` in the shape of an array. Leading axes of 1 may be left out of
/// `image`.
Shape axes_before(const Shape& given, const Shape& image, bool channels_first) {
  for (std::span tail(image);; tail = tail.subspan(1)) {
    if (given.size() >= tail.size() && element_count(given) > 0 &&
        std::ranges::equal(tail, std::span(given).last(tail.size()))) {
      return {given.begin(), given.end() - std::ssize(tail)};
    }
    if (tail.size() < 2 || tail[0] != 1) {
      refuse("the shape is {}, but the workload takes {}{}, or several along axes before those",
             shape_text(given), shape_text(image),
             channels_first && image.size() > 1 ? " (channels first)" : "");
    }
  }
}

}  // namespace

bool Interface::has_axis(Role role) const {
  const auto marked = [&](const HostArray& array) { return array.layout.has(role); };
  return counts.at(role) || std::ranges::any_of(inputs, marked);
}

Interface Interface::for_images(Role role) const {
  for (const Binding& binding : bindings) {
    if (binding.embedding) {
      refuse("the embedding {} cannot feed a CNN, or an engine that takes only images",
             binding.embedding->name);
    }
  }
  Interface images = *this;
  images.image_role = role;
  images.counts = {};
  for (auto* arrays : {&images.inputs, &images.outputs}) {
    for (HostArray& array : *arrays) {
      const Shape shape = at_place("'" + array.name + "'", [&] {
        return image_shape(array.layout, inputs[0].layout.marks, counts);
      });
      array.layout = {shape};
      array.layout.insert_axis(0, role);
      const auto& softmax = array.softmax;
      if (softmax && !softmax->layout.marks.empty() &&
          softmax->layout.marks.back().axis >= softmax->first_axis) {
        refuse("{}: attribute axis must lie within one image's output", softmax->name);
      }
    }
  }
  return images;
}

/// An array gets an axis for the run's steps or streams if it has several and the model has none.
Layout Interface::layout_in_run(const HostArray& array, const Stimulus& stimulus) const {
  Layout layout = array.layout;
  if (image_role) {
    return layout;
  }
  if (!has_axis(step_role) && stimulus.steps > 1) {
    layout.insert_axis(0, step_role);
  }
  if (has_axis(stream_role) || (!stimulus.has_stream_axis && stimulus.streams == 1)) {
    return layout;
  }
  if (stimulus.has_stream_axis || !starts_with_spare_axis(layout)) {
    layout.insert_axis(array.stream_axis, stream_role);
  } else {
    layout.marks.insert(layout.marks.begin(), {stream_role, 0});
  }
  return layout;
}

/// Gives arrays of images, or a lone vector, the one first axis that their layouts have. Returns
/// the axes that they had in its place.
std::optional<Shape> Interface::fold_leading_axes(const Graph& graph,
                                                  std::vector<Array>& arrays) const {
  if (is_plain_stream(inputs[0].layout) && !image_role && arrays[0].shape.size() == 1) {
    arrays[0].shape.insert(arrays[0].shape.begin(), 1);
    return Shape();
  }
  std::optional<Shape> first;
  for (std::size_t index = 0; image_role && index < arrays.size(); ++index) {
    Shape shape = inputs[index].layout.shape;
    const Shape leading = axes_before(arrays[index].shape, {shape.begin() + 1, shape.end()},
                                      graph.sequences[index].order.empty());
    first = first.value_or(leading);
    shape[0] = element_count(leading);
    if (shape[0] != element_count(*first)) {
      refuse("'{}' differs from the other inputs in its number of images", inputs[index].name);
    }
    arrays[index].shape = shape;
  }
  return first;
}

/// The streams and steps that the inputs hold. A model for a batch of one takes more streams on a
/// new first axis or, if it is not recurrent, in place of a first axis of 1.
Stimulus Interface::measure(const Graph& graph, std::vector<Array>& arrays) const {
  Stimulus stimulus{.has_stream_axis = false, .leading_axes = fold_leading_axes(graph, arrays)};
  const Shape& first = arrays[0].shape;
  if (const Layout& plain = inputs[0].layout; !has_axis(stream_role) && !first.empty()) {
    stimulus.has_stream_axis = first.size() == plain.rank() + 1;
    const bool in_place = first.size() == plain.rank() && starts_with_spare_axis(plain);
    stimulus.streams = in_place && !graph.recurrent() ? first[0] : 1;
  }
  Counts found = {std::nullopt, counts[step_role]};
  for (std::size_t index = 0; index < arrays.size(); ++index) {
    const HostArray& input = inputs[index];
    const Shape& shape = arrays[index].shape;
    const Layout layout = layout_in_run(input, stimulus);
    const std::string wanted =
        is_plain_stream(input.layout) && index == 0
            ? fmt::format("[steps, {0}] or [streams, steps, {0}]", input.layout.size())
            : layout.text(found);
    for (const Mark& mark : layout.marks) {
      if (!found.at(mark.role) && mark.axis < shape.size()) {
        found.at(mark.role) = shape[mark.axis] / layout.shape[mark.axis];
      }
    }
    if (shape != layout.whole_shape(found) || arrays[index].values.empty()) {
      refuse("the shape is {}, but the workload's input '{}' is {}", shape_text(shape), input.name,
             wanted);
    }
  }
  stimulus.streams = found[stream_role].value_or(1);
  stimulus.steps = found[step_role].value_or(1);
  return stimulus;
}

}  // namespace esesim

#include "workload/lowering/map_layout.hpp"

#include "support/error.hpp"

namespace esesim {
namespace {

void widen_border(const WindowAxis& window, std::size_t inputs, std::size_t outputs,
                  std::size_t& before, std::size_t& after) {
  const std::size_t reach = (outputs - 1) * window.stride + window.span();
  before = std::max(before, window.pad_before);
  after = std::max(after, reach - std::min(reach, window.pad_before + inputs));
}

}  // namespace

std::vector<MapLayout> map_layouts(const Cnn& cnn) {
  std::vector<MapLayout> layouts;
  layouts.reserve(cnn.maps.size());
  for (const MapShape& shape : cnn.maps) {
    layouts.push_back({shape});
  }
  for (const CnnLayer& layer : cnn.layers) {
    if (layer.kind == CnnLayer::Kind::convolution) {
      MapLayout& map = layouts[layer.inputs[0]];
      const MapShape& output = cnn.maps[layer.output];
      widen_border(layer.rows, map.shape.height, output.height, map.top, map.bottom);
      widen_border(layer.columns, map.shape.width, output.width, map.left, map.right);
      at_place(layer.name + "'s padded input", [&] {
        element_count({map.shape.channels, map.top + map.shape.height + map.bottom,
                       map.left + map.shape.width + map.right});
      });
    }
  }
  return layouts;
}

}  // namespace esesim

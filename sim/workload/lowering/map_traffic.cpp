#include "workload/lowering/map_traffic.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace esesim {

MapTraffic::MapTraffic(const Cnn& cnn, NetworkBuilder& builder)
    : builder_(builder), sources_(cnn.maps.size()), targets_(cnn.maps.size()) {
  const std::vector<MapLayout> layouts = map_layouts(cnn);
  for (const CnnPort& port : cnn.inputs) {
    add_home(port.map, port.name, Sequence::Role::input, layouts[port.map], sources_);
  }
  for (const CnnPort& port : cnn.outputs) {
    add_home(port.map, port.name, Sequence::Role::output, {cnn.maps[port.map]}, targets_);
  }
  for (const CnnLayer& layer : cnn.layers) {
    for (const std::size_t map : layer.inputs) {
      if (sources_[map].empty()) {
        add_home(map, layer.name + ".x", Sequence::Role::internal, layouts[map], sources_);
        targets_[map].push_back(sources_[map][0]);
      }
    }
  }
}

void MapTraffic::add_home(std::size_t map, const std::string& name, Sequence::Role role,
                          const MapLayout& layout, std::vector<std::vector<Home>>& homes) {
  homes[map].push_back({builder_.sequence({name, role, layout.elements(), 1}).sequence, layout});
}

View MapTraffic::gather(std::size_t map, const Patch& patch, const View& window) {
  constexpr std::size_t most_window_loads = 4096;
  constexpr std::size_t most_loads = std::size_t{1} << 18U;
  const auto& [sequence, layout] = sources_[map].at(0);
  const std::size_t channels = layout.shape.channels;
  const auto place = [](const Band& band, std::size_t border, std::size_t tap) {
    return border + band.first * band.window.stride +
           (band.first_tap + tap) * band.window.dilation - band.window.pad_before;
  };

  std::vector<std::pair<std::size_t, std::size_t>> runs;  // first element, and how many
  for (std::size_t row = 0; row < patch.rows.taps; ++row) {
    for (std::size_t column = 0; column < patch.columns.taps; ++column) {
      const std::size_t element = place(patch.rows, layout.top, row) * layout.row_elements() +
                                  place(patch.columns, layout.left, column) * channels;
      if (runs.empty() || runs.back().first + runs.back().second != element) {
        runs.emplace_back(element, 0);
      }
      runs.back().second += channels;
    }
  }
  loads_ += runs.size();
  if (runs.size() > most_window_loads || loads_ > most_loads) {
    refuse("its windows are past the limit of {} separate rows each, or {} in the network",
           with_commas(most_window_loads), with_commas(most_loads));
  }

  std::size_t filled = 0;
  for (const auto& [element, size] : runs) {
    builder_.load({.sequence = sequence,
                   .offset = element,
                   .stride = patch.columns.window.stride * channels,
                   .inner_steps = patch.columns.count,
                   .outer_stride = patch.rows.window.stride * layout.row_elements()},
                  size, window.slice(filled, size));
    filled += size;
  }
  return window.slice(0, filled);
}

void MapTraffic::scatter(std::size_t map, const Patch& patch, const View& value) {
  for (const auto& [sequence, layout] : targets_[map]) {
    builder_.store({.sequence = sequence,
                    .offset = layout.pixel(patch.rows.first, patch.columns.first),
                    .stride = value.size,
                    .inner_steps = patch.columns.count,
                    .outer_stride = layout.row_elements()},
                   value);
  }
}

}  // namespace esesim

#include "workload/cnn.hpp"

#include <array>

#include "support/error.hpp"
#include "support/text.hpp"
#include "workload/sparse_matrix.hpp"

namespace esesim {

std::string Cnn::type_name(const CnnLayer& layer) const {
  const std::array names = {"conv", "max_pool", "average_pool", "add", "activation"};
  const bool connected = maps[layer.output].size() == maps[layer.output].channels &&
                         fan_in(layer) == maps[layer.inputs[0]].size();
  return connected ? "fc" : names.at(static_cast<std::size_t>(layer.kind));
}

std::size_t Cnn::append_map(const MapShape& shape) {
  constexpr std::size_t most_maps = 4096;
  constexpr std::size_t most_channels = std::size_t{1} << 26U;
  element_count({shape.channels, shape.height, shape.width});
  std::size_t channels = shape.channels;
  for (const MapShape& map : maps) {
    channels += map.channels;
  }
  if (maps.size() == most_maps || channels > most_channels) {
    refuse("the network is past the limit of {} layers and inputs, or of {} channels in all",
           with_commas(most_maps), with_commas(most_channels));
  }
  maps.push_back(shape);
  return maps.size() - 1;
}

std::size_t Cnn::append_layer(CnnLayer layer, const MapShape& output) {
  constexpr std::uint64_t most_multiply_adds = std::uint64_t{1} << 50U;
  layer.output = append_map(output);
  if (layer.rows.kernel > most_matrix_side / layer.columns.kernel ||
      fan_in(layer) > most_matrix_side) {
    refuse("a window of {} is past the limit of {} values", layer.name,
           with_commas(most_matrix_side));
  }
  if (multiply_adds(layer) > most_multiply_adds) {
    refuse("{} is past the limit of 2^50 multiply-adds", layer.name);
  }
  return layers.emplace_back(std::move(layer)).output;
}

}  // namespace esesim

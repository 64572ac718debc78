#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "support/array.hpp"
#include "workload/function.hpp"

/// A convolutional network, in float, for one image. Maps are [channel][row][column]; a 1-D
/// network has one row.
namespace esesim {

struct MapShape {
  std::size_t channels = 1;
  std::size_t height = 1;
  std::size_t width = 1;

  [[nodiscard]] std::size_t size() const { return channels * height * width; }
  bool operator==(const MapShape&) const = default;
};

/// A window along one axis. Output o reads inputs o x stride + k x dilation - pad_before, for k
/// below kernel; places outside the map add nothing to a sum and never win a maximum.
struct WindowAxis {
  std::size_t kernel = 1;
  std::size_t stride = 1;
  std::size_t dilation = 1;
  std::size_t pad_before = 0;
  std::size_t pad_after = 0;  ///< as declared; the last window may reach further

  /// From the first place of a window to its last.
  [[nodiscard]] std::size_t span() const { return (kernel - 1) * dilation + 1; }
};

struct CnnLayer {
  enum class Kind : std::uint8_t {
    convolution,  ///< an FC layer is one whose window is its whole input
    max_pool,
    average_pool,
    add,       ///< of two maps of one shape
    activate,  ///< `function` alone
  };

  std::string name;
  Kind kind = Kind::convolution;
  std::vector<std::size_t> inputs = {};  ///< maps
  std::size_t output = 0;                ///< a map that no other layer writes
  WindowAxis rows = {};
  WindowAxis columns = {};
  std::size_t groups = 1;
  bool count_padding = false;  ///< an average divides by the declared padding too

  /// [output map][input map of its group][kernel row][kernel column], with any batch normalisation
  /// folded in. Null: synthetic, made when compiling.
  std::shared_ptr<const std::vector<float>> weights = nullptr;
  std::optional<double> density = std::nullopt;  ///< for the sparse engine
  std::vector<float> bias = {};                  ///< empty, or one for each output map
  Function function = Function::identity();      ///< applied last
  /// For the sparse engine: synthetic weights with `first` non-zeros in every `second`.
  std::optional<std::pair<std::size_t, std::size_t>> n_of_m = std::nullopt;
};

/// A map as users' files hold it. Axes before `shape` count images.
struct CnnPort {
  std::string name;
  std::size_t map = 0;
  Shape shape = {};
  bool softmax = false;    ///< the host applies it to an output, over each image
  bool logarithm = false;  ///< of the softmax
  /// Empty, or the place in the map of each element of one image in the user's array.
  std::vector<std::uint32_t> order = {};
};

/// Layers are in an order in which they can run. A topology file's layers do not chain, so each has
/// an input and an output of its own.
struct Cnn {
  std::vector<MapShape> maps;
  std::vector<CnnLayer> layers;
  std::vector<CnnPort> inputs;
  std::vector<CnnPort> outputs;
  double input_density = 1;  ///< the share of a synthetic image that is not zero

  /// The weights that one output value of a convolution sums; 0 for other layers.
  [[nodiscard]] std::size_t fan_in(const CnnLayer& layer) const {
    return layer.kind != CnnLayer::Kind::convolution
               ? 0
               : maps[layer.inputs[0]].channels / layer.groups * layer.rows.kernel *
                     layer.columns.kernel;
  }
  [[nodiscard]] std::size_t weight_count(const CnnLayer& layer) const {
    return maps[layer.output].channels * fan_in(layer);
  }
  /// For one image, those on padding included.
  [[nodiscard]] std::uint64_t multiply_adds(const CnnLayer& layer) const {
    return maps[layer.output].size() * fan_in(layer);
  }
  /// As a layer list has it: "conv", "fc", "max_pool", ...
  [[nodiscard]] std::string type_name(const CnnLayer& layer) const;

  /// These refuse what is past the limits of size, so that no count overflows. They return the new
  /// map, which for a layer becomes its `output`.
  std::size_t append_map(const MapShape& shape);
  std::size_t append_layer(CnnLayer layer, const MapShape& output);
};

}  // namespace esesim

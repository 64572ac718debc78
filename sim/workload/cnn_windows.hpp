#pragma once

#include "support/yaml.hpp"
#include "workload/cnn.hpp"

namespace esesim {

/// Fills a layer's windows from the `kernel`, `stride`, `dilation`, `padding` and `ceil_mode` of
/// its entry, with PyTorch's defaults, and returns the shape that they make of `input`. `axes` is 1
/// or 2. `kernel` is the trained filters' size along each, or empty.
MapShape read_windows(const Yaml& entry, const MapShape& input, std::size_t axes,
                      const Shape& kernel, CnnLayer& layer);

}  // namespace esesim

#pragma once

#include "support/yaml.hpp"
#include "workload/cnn.hpp"

namespace esesim {

/// Pads for an output at each stride of an input of `size`; an odd place of padding goes last.
void pad_to_same(WindowAxis& window, std::size_t size);
/// Refuses if there are none. With `round_up`, a last window may hang over the padding's end.
std::size_t count_windows(const WindowAxis& window, std::size_t size, bool round_up);

/// Fills a layer's windows from the `kernel`, `stride`, `dilation`, `padding` and `ceil_mode` of
/// its entry, with PyTorch's defaults, and returns the shape that they make of `input`. `axes` is 1
/// or 2. `kernel` is the trained filters' size along each, or empty.
MapShape read_windows(const Yaml& entry, const MapShape& input, std::size_t axes,
                      const Shape& kernel, CnnLayer& layer);

}  // namespace esesim

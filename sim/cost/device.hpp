#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/yaml.hpp"

namespace esesim {

struct Fpga {
  struct Shape {
    std::uint64_t depth = 0;
    std::uint64_t width = 0;
  };
  std::uint64_t dsps = 0;
  std::uint64_t multipliers_per_dsp = 1;
  std::uint64_t ram_blocks = 0;
  std::uint64_t parts_per_block = 1;  ///< that can serve different RAMs
  std::vector<Shape> part_shapes;
  std::uint64_t two_port_width = 0;  ///< the widest shape in which a part has two read ports
  std::uint64_t lut_ram_depth = 0;   ///< RAMs no deeper than this take no block
};

/// A file of configs/devices. The device `none` is neither kind.
struct Device {
  std::string title;
  std::optional<Fpga> fpga;
  std::optional<Yaml> process;  ///< A chip's figures are by unit, so an engine reads them itself.
};

Device load_device(const std::string& name);

}  // namespace esesim

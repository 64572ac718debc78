#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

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

/// A chip process, known by the area and power of each unit of a sparse PE.
struct Process {
  enum Kind : std::uint8_t {
    act_queue,
    ptr_read,
    spmat_read,
    arithmetic,
    activations,
    nonzero_detect
  };
  static constexpr std::size_t kinds = 6;
  static constexpr std::array<const char*, kinds> kind_names = {
      "act_queue", "ptr_read", "spmat_read", "arithmetic", "activations", "nonzero_detect"};

  struct Rates {
    double um2_per_size = 0;  ///< a bit, a multiplier or a node
    double pj_per_event = 0;
  };
  std::array<Rates, kinds> rates;
  double filler_share = 0;  ///< of the units' area
};

/// A file of configs/devices. The device `none` is neither kind.
struct Device {
  std::string title;
  std::optional<Fpga> fpga;
  std::optional<Process> process;
};

Device load_device(const std::string& name);

}  // namespace esesim

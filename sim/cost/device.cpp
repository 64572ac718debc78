#include "cost/device.hpp"

#include "config/source.hpp"

namespace esesim {
namespace {

Fpga read_fpga(const Yaml& entry) {
  const auto whole = [](const Yaml& value) {
    return static_cast<std::uint64_t>(value.integer(1, INT32_MAX));
  };
  Fpga fpga{.dsps = whole(entry.at("dsps")),
            .multipliers_per_dsp = whole(entry.at("multipliers_per_dsp")),
            .ram_blocks = whole(entry.at("ram_blocks")),
            .parts_per_block = whole(entry.at("parts_per_block")),
            .part_shapes = {},
            .two_port_width = whole(entry.at("two_port_width")),
            .lut_ram_depth = whole(entry.at("lut_ram_depth"))};
  for (const Yaml& shape : entry.at("part_shapes").list()) {
    fpga.part_shapes.push_back({whole(shape.list().at(0)), whole(shape.list().at(1))});
  }
  return fpga;
}

}  // namespace

Device load_device(const std::string& name) {
  Device device;
  if (name == "none") {
    return device;
  }
  const Yaml file = read_source({"device", "configs/devices"}, name);
  device.title = file.at("title").text();
  if (const Yaml* fpga = file.find("fpga")) {
    device.fpga = read_fpga(*fpga);
  } else {
    device.process = file.at("process");
  }
  return device;
}

}  // namespace esesim

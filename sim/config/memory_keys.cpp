#include "config/keys.hpp"
#include "memory/dram_spec.hpp"
#include "support/transformed.hpp"

namespace esesim {
namespace {

Key memory_model_key() {
  std::vector<std::string> models = transformed(dram_standards(), &DramStandard::model);
  models.emplace_back("ideal");
  return {"memory.model", "with ideal memory, data is always on hand", join(models, ", "),
          [=](Design& design, std::string_view text) {
            const std::string& model = models[parse_choice("memory.model", text, models)];
            design.ideal_memory = model == "ideal";
            if (!design.ideal_memory) {
              design.dram.model = model;
            }
          },
          [](const Design& design) { return design.ideal_memory ? "ideal" : design.dram.model; }};
}

/// Keys come in any order, so this takes the grades of every standard; `check_memory` is stricter.
Key memory_grade_key() {
  std::vector<std::string> grades;
  for (const DramStandard& standard : dram_standards()) {
    grades.insert(grades.end(), standard.grades.begin(), standard.grades.end());
  }
  return {"memory.grade", "the DRAM's speed grade", join(grades, ", "),
          [=](Design& design, std::string_view text) {
            design.dram.grade = grades[parse_choice("memory.grade", text, grades)];
          },
          [](const Design& design) { return design.dram.grade; }};
}

}  // namespace

void check_memory(const Design& design) {
  const DramStandard& standard = dram_standard(design.dram.model);
  parse_choice("memory.grade for " + standard.name, design.dram.grade, standard.grades);
}

std::vector<Key> memory_keys() {
  // clang-format off
  return {
      memory_model_key(),
      memory_grade_key(),
      power_of_two_key("memory.bus_bits", [](Design& d) -> auto& { return d.dram.bus_bits; },
                       16, 1024, "data bus of each memory"),
      power_of_two_key("memory.chip_gbit", [](Design& d) -> auto& { return d.dram.chip_gbit; },
                       1, 8, "density of a chip; sets capacity and tRFC"),
      power_of_two_key("memory.chip_bits", [](Design& d) -> auto& { return d.dram.chip_bits; },
                       8, 16, "width of a chip; sets page size, tRRD and tFAW"),
      integer_key("memory.queue_depth", [](Design& d) -> auto& { return d.dram.queue_depth; },
                  1, 1024, "requests in the controller's read queue, and in its write queue"),
      integer_key("memory.jitter_ns", [](Design& d) -> auto& { return d.dram.jitter_ns; },
                  0, 100'000, "random stalls: each response is late by up to this"),
      power_of_two_key("memory.port_bits", [](Design& d) -> auto& { return d.port.port_bits; },
                       16, 16'384, "a word; each port moves one a cycle, each way"),
      integer_key("memory.fifo_words", [](Design& d) -> auto& { return d.port.fifo_words; },
                  1, 65'536, "words in flight on a port, each way"),
      integer_key("memory.burst_words", [](Design& d) -> auto& { return d.port.burst_words; },
                  1, 4096, "in the DMA's longest transaction"),
      real_key("link.latency_us", [](Design& d) -> auto& { return d.link.latency_us; },
               0, 10'000, "of each transfer over the host's PCIe link"),
      real_key("link.bandwidth_gbs", [](Design& d) -> auto& { return d.link.bandwidth_gbs; },
               0.001, 1000, "of the host's PCIe link"),
  };
  // clang-format on
}

}  // namespace esesim

#include "dense/dense_accelerator.hpp"

namespace esesim::dense {

DenseAccelerator::DenseAccelerator(const sc_core::sc_module_name& name, Setup setup)
    : Accelerator(name, setup.clock_mhz),
      setup_(std::move(setup)),
      code_("program_buffer", 1, setup_.port.word_bytes()),
      sequencer_("sequencer", clock(), setup_, control()) {
  sequencer_.code(code_);
  sequencer_.finished(finished_);
  for (const RowBufferShape& shape : setup_.row_buffers) {
    const std::string label = "row_buffer" + std::to_string(row_buffers_.size());
    sequencer_.row_buffers(
        *row_buffers_.emplace_back(std::make_unique<RowBuffer>(label.c_str(), shape)));
  }
  for (std::size_t index = 0; index < setup_.stages.size(); ++index) {
    Dma& dma = add_port(setup_.port);
    if (index == 0) {
      dma.serve(code_);
    }
    const std::string label = "stage" + std::to_string(index);
    Stage& stage =
        *stages_.emplace_back(std::make_unique<Stage>(label.c_str(), clock(), setup_, index, dma));
    stage.connect(finished_, row_buffers_);
    sequencer_.orders(stage.order);
  }
  control().add_counter([this] { return statistics()["pe_cycles.mac"]; });
  control().add_counter([this] { return statistics()["saturations"]; });
}

}  // namespace esesim::dense

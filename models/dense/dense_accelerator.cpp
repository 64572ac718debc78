#include "dense/dense_accelerator.hpp"

#include "dense/sequencer.hpp"
#include "dense/stage.hpp"

namespace esesim::dense {

struct DenseAccelerator::Parts {
  StreamBuffer code;
  Barrier finished{"finished"};
  Sequencer sequencer;
  std::vector<std::unique_ptr<RowBuffer>> row_buffers;
  std::vector<std::unique_ptr<Stage>> stages;

  Parts(const Clock& clock, const Setup& setup, Control& control)
      : code("program_buffer", 1, setup.port.word_bytes()),
        sequencer("sequencer", clock, setup, control) {}
};

DenseAccelerator::DenseAccelerator(const sc_core::sc_module_name& name, Setup setup)
    : Accelerator(name, setup.clock_mhz),
      setup_(std::move(setup)),
      parts_(std::make_unique<Parts>(clock(), setup_, control())) {
  auto& [code, finished, sequencer, row_buffers, stages] = *parts_;
  sequencer.code(code);
  sequencer.finished(finished);
  for (const RowBufferShape& shape : setup_.row_buffers) {
    const std::string label = "row_buffer" + std::to_string(row_buffers.size());
    sequencer.row_buffers(
        *row_buffers.emplace_back(std::make_unique<RowBuffer>(label.c_str(), shape)));
  }
  for (std::size_t index = 0; index < setup_.stages.size(); ++index) {
    Dma& dma = add_port(setup_.port);
    if (index == 0) {
      dma.serve(code);
    }
    const std::string label = "stage" + std::to_string(index);
    Stage& stage =
        *stages.emplace_back(std::make_unique<Stage>(label.c_str(), clock(), setup_, index, dma));
    stage.connect(finished, row_buffers);
    sequencer.commands(stage.command);
  }
  control().add_counter([this] { return statistics()["pe_cycles.mac"]; });
  control().add_counter([this] { return statistics()["saturations"]; });
}

DenseAccelerator::~DenseAccelerator() = default;

Statistics DenseAccelerator::statistics() {
  return collect_statistics(*this, parts_->sequencer.end_cycle());
}

double DenseAccelerator::progress() const {
  return parts_->sequencer.progress(parts_->stages.front()->images_done());
}

void DenseAccelerator::name_passes(std::vector<std::string> names) {
  parts_->sequencer.name_passes(std::move(names));
}

}  // namespace esesim::dense

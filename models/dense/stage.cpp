#include "dense/stage.hpp"

#include "dense/convolver.hpp"
#include "dense/mac_array.hpp"

namespace esesim::dense {
namespace {

std::unique_ptr<Engine> make_engine(const Clock& clock, const Setup& setup, std::size_t stage) {
  if (setup.stages[stage].engine.convolver()) {
    return std::make_unique<Convolver>("convolver", clock, setup, stage);
  }
  return std::make_unique<MacArray>("array", clock, setup, stage);
}

}  // namespace

Stage::Stage(const sc_core::sc_module_name& name, const Clock& clock, const Setup& setup,
             std::size_t index, Dma& dma)
    : sc_module(name),
      shape_(setup.stages[index]),
      stream_("read_fifo", 1, setup.port.word_bytes()),
      loader_("loader", clock, setup, shape_, dma.port),
      engine_(make_engine(clock, setup, index)),
      post_("post", clock, setup, dma.port) {
  dma.serve(stream_);
  loader_.command(command);
  loader_.stream(stream_);
  loader_.operands(operands_);

  engine_->command(command);
  engine_->finished_commands(finished_commands_);
  engine_->operands(operands_);
  engine_->results(results_);

  post_.command(command);
  post_.finished_commands(finished_commands_);
  post_.results(results_);
  post_.writes(dma.writes);
  post_.completed_writes(dma.completed_writes);
}

void Stage::connect(Barrier& finished, const std::vector<std::unique_ptr<RowBuffer>>& row_buffers) {
  post_.finished(finished);
  if (shape_.input) {
    loader_.input_rows(*row_buffers.at(shape_.input->buffer));
  }
  if (shape_.residual) {
    loader_.residual_rows(*row_buffers.at(shape_.residual->buffer));
  }
  if (shape_.output) {
    post_.output_rows(*row_buffers.at(*shape_.output));
  }
}

}  // namespace esesim::dense

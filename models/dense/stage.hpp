#pragma once

#include <memory>

#include "dense/engine.hpp"
#include "dense/loader.hpp"
#include "dense/post_unit.hpp"

namespace esesim::dense {

/// An engine between its double buffers, with the loader that fills them and the post unit that
/// empties them. An accelerator is one stage, or one for each layer.
class Stage : public sc_core::sc_module {
 public:
  Stage(const sc_core::sc_module_name& name, const Clock& clock, const Setup& setup,
        std::size_t index, Dma& dma);

  Register<Command> command{"command"};

  /// Binds the ports that leave the stage.
  void connect(Barrier& finished, const std::vector<std::unique_ptr<RowBuffer>>& row_buffers);
  [[nodiscard]] std::uint32_t images_done() const { return post_.images_done(); }

 private:
  StageShape shape_;
  StreamBuffer stream_;
  Fifo<Operands> operands_{"input_halves", 2};
  Fifo<Results> results_{"output_halves", 2};
  Register<std::uint64_t> finished_commands_{"finished_commands"};
  Loader loader_;
  std::unique_ptr<Engine> engine_;
  PostUnit post_;
};

}  // namespace esesim::dense

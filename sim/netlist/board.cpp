#include "netlist/board.hpp"

#include "netlist/kernel.hpp"
#include "support/error.hpp"

namespace esesim {

Board::Board(const Design& design, Accelerator& accelerator, std::size_t memories)
    : design_(design),
      accelerator_(accelerator),
      link_("pcie", design.link),
      watchdog_("watchdog", accelerator) {
  for (std::size_t index = 0; index < memories; ++index) {
    const std::string name = fmt::format("memory{}", index);
    Ddr3Params ddr3 = design.ddr3;
    ddr3.jitter_seed = design.seed + static_cast<unsigned>(index);
    if (design.memory_model == MemoryModel::ddr3) {
      memories_.push_back(std::make_unique<Ddr3Memory>(name.c_str(), ddr3));
    } else {
      memories_.push_back(std::make_unique<IdealMemory>(name.c_str()));
    }
    link_.memories.bind(memories_.back()->socket);
  }
  for (std::size_t port = 0; port < accelerator.ports(); ++port) {
    accelerator.port(port).bind(memories_[port % memories]->socket);
  }
  host_.link.bind(link_.host);
  link_.registers.bind(accelerator.registers());
  accelerator.interrupt().bind(interrupt_);
  host_.interrupt.bind(interrupt_);
}

BoardResult Board::run(MemoryImage image, const Observers& observers) {
  if (design_.memory_model == MemoryModel::ddr3 && image.end > design_.ddr3.capacity_bytes()) {
    refuse("the model and its data need {} MiB, but a memory holds {} MiB; raise memory.chip_gbit",
           image.end >> 20U, design_.ddr3.capacity_bytes() >> 20U);
  }
  host_.use(image);
  watchdog_.on_progress = observers.on_progress;
  std::vector<std::unique_ptr<Observer>> watching;
  watching.reserve(observers.makers.size());
  for (const auto& make : observers.makers) {
    watching.push_back(make(*this));
  }

  BoardResult result;
  result.simulate_s = run_kernel();
  result.cycles = accelerator_.cycles();
  result.link = host_.times();
  result.outputs = std::move(image.outputs);
  require(result.cycles > 0, "the simulation stopped before the accelerator's interrupt");
  for (const auto& memory : memories_) {
    require(memory->unanswered() == 0, "the run ended with memory requests in flight");
    if (auto* ddr3 = dynamic_cast<Ddr3Memory*>(memory.get())) {
      result.memories.push_back(ddr3->counters());
    }
  }
  for (const auto& observer : watching) {
    observer->finish();
  }
  return result;
}

}  // namespace esesim

#include "rtl/systemc_channel.hpp"

namespace esesim::test {

SystemcChannel::SystemcChannel(const TestCase& test, const Clock& clock, const Clock& faulty_clock,
                               StreamBuffer& pointers, StreamBuffer& weights)
    : slice{0, test.streams()},
      vectors("vectors", slice.width),
      fifos("fifos", test.setup.params.pes, test.setup.params.fifo_depth, slice.width),
      pipeline("pipeline", test.setup.params.pes),
      results("results", slice.width),
      act_queue("act_queue", test.systemc_fault == Fault::act_queue ? faulty_clock : clock,
                test.setup.params, slice),
      ptr_read("ptr_read", test.systemc_fault == Fault::ptr_read ? faulty_clock : clock,
               test.setup.params, slice),
      spmat_read("spmat_read", test.systemc_fault == Fault::spmat_read ? faulty_clock : clock,
                 test.setup.params, slice),
      spmv("spmv", test.systemc_fault == Fault::spmv ? faulty_clock : clock, test.setup) {
  for (sparse::CommandedUnit* unit :
       std::initializer_list<sparse::CommandedUnit*>{&act_queue, &ptr_read, &spmat_read, &spmv}) {
    unit->command_in(command);
  }
  for (auto* port : {&act_queue.fifos, &ptr_read.fifos, &spmat_read.fifos, &spmv.fifos}) {
    port->bind(fifos);
  }
  if (test.setup.params.skip_zeros) {
    act_queue.nonzeros(nonzeros);
  }
  act_queue.vectors(vectors);
  ptr_read.pointers(pointers);
  spmat_read.weights(weights);
  spmat_read.pipeline(pipeline);
  spmv.pipeline(pipeline);
  spmv.results(results);
  spmv.finished(finished);
}

std::map<std::string, Probe> SystemcChannel::probes() const {
  std::map<std::string, Probe> named;
  for (const Unit* unit :
       std::initializer_list<const Unit*>{&act_queue, &ptr_read, &spmat_read, &spmv}) {
    for (const Probe& probe : unit->probes()) {
      named[std::string(unit->basename()) + "." + probe.name] = probe;
    }
  }
  return named;
}

}  // namespace esesim::test

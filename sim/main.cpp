#include <cstdlib>
#include <systemc>

#include "cli/commands.hpp"
#include "common/vector_math.hpp"
#include "support/output_file.hpp"

int sc_main(int argc, char** argv) {
  esesim::remove_temporaries_on_signals();
  if (std::getenv("ESESIM_NO_VECTOR_KERNELS") != nullptr) {
    esesim::disable_vector_kernels();
  }
  return static_cast<int>(esesim::dispatch({argv + 1, argv + argc}));
}

int main(int argc, char** argv) {
  setenv("SYSTEMC_DISABLE_COPYRIGHT_MESSAGE", "1", 1);
  return sc_core::sc_elab_and_sim(argc, argv);
}

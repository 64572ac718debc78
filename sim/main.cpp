#include <malloc.h>

#include <cstdlib>
#include <systemc>

#include "cli/commands.hpp"
#include "common/unit.hpp"
#include "common/vector_math.hpp"
#include "support/output_file.hpp"

int sc_main(int argc, char** argv) {
  // A long run takes and frees the same few megabytes for every chunk. Left to itself, glibc would
  // hand them back to the kernel each time.
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, 16 << 20);
  esesim::remove_temporaries_on_signals();
  if (std::getenv("ESESIM_NO_VECTOR_KERNELS") != nullptr) {
    esesim::disable_vector_kernels();
  }
  if (std::getenv("ESESIM_NO_AVX512") != nullptr) {
    esesim::disable_avx512_kernels();
  }
  if (std::getenv("ESESIM_REVERSE_PROCESSES") != nullptr) {
    esesim::reverse_process_order();
  }
  return static_cast<int>(esesim::dispatch({argv + 1, argv + argc}));
}

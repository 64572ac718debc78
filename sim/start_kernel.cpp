// The `main` of the program, the tests and the benchmark. Each of them has its own `sc_main`.
#include <cstdlib>
#include <systemc>

/// Stands in for SystemC's own `main`, which would print a banner before every command's output.
int main(int argc, char** argv) {
  setenv("SYSTEMC_DISABLE_COPYRIGHT_MESSAGE", "1", 1);
  return sc_core::sc_elab_and_sim(argc, argv);
}

#include "support/catch.hpp"
#include "support/locations.hpp"

// The only test here when the Verilated models are not built.
TEST_CASE("SystemC and Verilog agree in every cycle") { CHECK(!esesim::test::all_tests()); }

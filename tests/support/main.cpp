#define CATCH_CONFIG_RUNNER
#include <systemc>

#include "support/catch.hpp"

int sc_main(int argc, char** argv) { return Catch::Session().run(argc, argv); }

#pragma once

#include <optional>

#include "support/files.hpp"

namespace esesim::test {

Path program_path();
Path source_folder();

/// The folder that `ESESIM_TEST_DATA` names. Without it the test is reported as skipped, and should
/// return.
std::optional<Path> outside_data();
/// Whether the build has the tests that need other tools. If not, the test is reported as skipped,
/// and should return.
bool all_tests();

}  // namespace esesim::test

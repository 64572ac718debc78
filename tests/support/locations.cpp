#include "support/locations.hpp"

#include <cstdio>
#include <cstdlib>

namespace esesim::test {

Path program_path() { return ESESIM_PROGRAM; }

Path source_folder() { return ESESIM_SOURCE; }

std::optional<Path> outside_data() {
  const char* folder = std::getenv("ESESIM_TEST_DATA");
  if (folder == nullptr || *folder == '\0') {
    std::puts("test skipped, as ESESIM_TEST_DATA is not set");
    return std::nullopt;
  }
  return std::filesystem::absolute(folder);
}

bool all_tests() {
  constexpr bool built = ESESIM_ALL_TESTS != 0;
  if (!built) {
    std::puts("test skipped, as it needs ./esesim.sh test --all");
  }
  return built;
}

}  // namespace esesim::test

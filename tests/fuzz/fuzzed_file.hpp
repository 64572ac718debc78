#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <string>

#include "support/error.hpp"
#include "support/files.hpp"

namespace esesim::test {

/// Has `parse` read the bytes as a file. It may refuse them; any other exception is a finding.
template <class Parse>
int parse_fuzzed_file(const std::uint8_t* data, std::size_t size, const Parse& parse) {
  static const int file = memfd_create("fuzzed", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, data, size, 0) != static_cast<ssize_t>(size)) {
    std::abort();
  }
  try {
    parse(Path("/proc/self/fd") / std::to_string(file));
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}

}  // namespace esesim::test

#include "fuzzed_file.hpp"
#include "support/numpy.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace esesim;
  return test::parse_fuzzed_file(data, size, [](const Path& path) {
    const Array array = read_npy(path);
    if (array.values.size() != element_count(array.shape)) {
      std::abort();
    }
  });
}

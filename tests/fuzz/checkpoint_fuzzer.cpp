#include "fuzzed_file.hpp"
#include "workload/checkpoint/checkpoint.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace esesim;
  return test::parse_fuzzed_file(data, size, [](const Path& path) {
    const Checkpoint checkpoint(path);
    suggest_workload(checkpoint);
    for (const std::string& name : checkpoint.names()) {
      const std::size_t elements = checkpoint.read(name).values.size();
      const SparseMatrix matrix = checkpoint.read_matrices(name, 1).at(0);
      if (matrix.rows() * matrix.columns() != elements ||
          matrix.nonzeros() != checkpoint.count_nonzeros(name)) {
        std::abort();
      }
    }
  });
}

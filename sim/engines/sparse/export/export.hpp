#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "compile/sparse_compiler.hpp"
#include "engines/sparse/export/export_folder.hpp"
#include "run/run.hpp"
#include "support/output_file.hpp"

namespace esesim {

inline constexpr int export_version = 1;

/// Writes all that a test bench or a training script needs of a compiled job, as
/// docs/guides/export.md describes it. Returns the manifest, which the caller commits.
Json export_job(ExportFolder& folder, const Job& job, const Compiled& compiled);

/// Writes `masks.npz`, which is true where a weight was kept, for each tensor that the matrices
/// came from. Returns the manifest's `masks`.
Json export_masks(ExportFolder& folder, std::vector<Matrix> matrices);

/// Writes a test case for each matrix product: every PE's share of the weights, an input and its
/// sums. Returns the manifest's `matrices`.
Json export_matrices(ExportFolder& folder, const Compiled& compiled, const sparse::Setup& setup);

/// A file for Verilog's `$readmemh`: one number of `bits` bits a line, in two's complement.
class HexFile {
 public:
  HexFile(const Path& path, unsigned bits) : file_(path), bits_(bits) {}

  void add(std::int64_t number);
  /// Whole words, from little-endian bytes, starting at a byte address. The last is padded.
  void add_words(std::uint64_t address, std::span<const std::uint8_t> bytes);
  void commit();

 private:
  void end_line();

  OutputFile file_;
  unsigned bits_;
  std::string text_;
};

template <class Numbers>
void write_hex(const Path& path, unsigned bits, const Numbers& numbers) {
  HexFile file(path, bits);
  for (const auto number : numbers) {
    file.add(number);
  }
  file.commit();
}

}  // namespace esesim

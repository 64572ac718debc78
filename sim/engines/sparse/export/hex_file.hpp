#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "support/output_file.hpp"

namespace esesim {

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

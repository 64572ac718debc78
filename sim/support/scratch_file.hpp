#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "support/error.hpp"

namespace esesim {

/// A refusal for want of a temporary file. It says nothing about the design or the workload.
class ScratchError : public InputError {
 public:
  using InputError::InputError;
};

/// Room on disk for one array of a long run. The file has no name, so it goes with the process
/// however that ends.
class ScratchFile {
 public:
  /// Takes so many bytes of the disk, which read as zeros, or refuses.
  explicit ScratchFile(std::uint64_t size);
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile();

  /// Refuses now if the disk lacks room for so many more bytes in such files.
  static void require_room(std::uint64_t size);

  void read(std::uint64_t first, std::span<std::byte> bytes) const;
  void write(std::uint64_t first, std::span<const std::byte> bytes) const;

 private:
  ScratchFile();
  void check_free_space(std::uint64_t size) const;

  int descriptor_ = -1;
};

}  // namespace esesim

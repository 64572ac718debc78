#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <string>
#include <string_view>

namespace esesim {

/// Room on disk for the values of a long run. The file is made when room is first asked for, and
/// has no name, so it goes with the process however that ends. Threads may share it.
class ScratchFile {
 public:
  struct Extent {
    std::uint64_t first = 0;
    std::uint64_t size = 0;
  };

  ScratchFile() = default;
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile();

  /// Takes so many bytes of the disk, which read as zeros, or refuses.
  Extent reserve(std::uint64_t size);
  /// Gives them back, if the file system can take part of a file.
  void release(const Extent& extent) const;

  void read(std::uint64_t first, std::span<std::byte> bytes) const;
  void write(std::uint64_t first, std::span<const std::byte> bytes) const;

 private:
  void open();
  template <class Call, class Byte>
  void move_all(const Call& call, std::uint64_t first, std::span<Byte> bytes) const;
  [[noreturn]] void refuse_for(std::string_view cause) const;

  std::string folder_;
  int descriptor_ = -1;
  std::uint64_t end_ = 0;
  std::mutex mutex_;
};

}  // namespace esesim

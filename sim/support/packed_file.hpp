#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "support/files.hpp"

struct archive;

namespace esesim {

/// The bytes of a file that may be compressed (gzip, bzip2, xz or Zstandard) and may be a tar or
/// zip archive. A file that is no archive has one member, with no name. It is read once, from start
/// to end, so it may be a pipe.
class PackedFile {
 public:
  /// Refuses to unpack more than `most_bytes`, or far more than real data of the file's size gives.
  PackedFile(Path path, std::uint64_t most_bytes);

  /// Moves on to the next regular file, and returns its path in the archive.
  std::optional<std::string> next_member();
  /// Fills the start of `bytes` from the current member, and returns how many; 0 at its end.
  std::size_t read(std::span<char> bytes);
  /// How much of the file itself has been read.
  [[nodiscard]] std::uint64_t packed_bytes_read() const;

 private:
  [[noreturn]] void refuse_damage() const;

  Path path_;
  std::uint64_t most_bytes_;
  std::shared_ptr<archive> archive_;
  std::uint64_t unpacked_bytes_ = 0;
  std::size_t members_ = 0;
};

/// A file's name without the extension of a compressor: `a.mtx.gz` gives `a.mtx`.
Path without_compression(const Path& path);

}  // namespace esesim

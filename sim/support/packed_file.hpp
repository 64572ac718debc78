#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "support/files.hpp"

struct archive;

namespace esesim {

/// A file that unpacks to more than this many times its size is refused. Deflate packs a constant
/// 1,030 to 1, and weights that are 99.9% zeros about 300 to 1.
inline constexpr std::uint64_t max_zip_ratio = 500;
/// Up to this size, data may pack as tightly as it likes.
inline constexpr std::uint64_t zip_allowance_bytes = 64U << 20U;
inline constexpr std::string_view zip_bomb_advice =
    "as a zip bomb does; if the data is real, save it uncompressed";

/// The bytes of a file that may be compressed (gzip, bzip2, xz or Zstandard) and may be a tar or
/// zip archive. A file that is no archive has one member, with no name. It is read once, from start
/// to end, so it may be a pipe.
class PackedFile {
 public:
  /// Refuses to unpack more than `max_bytes`, or far more than real data of the file's size gives.
  PackedFile(Path path, std::uint64_t max_bytes);

  /// Moves on to the next regular file, and returns its path in the archive.
  std::optional<std::string> next_member();
  /// Fills the start of `bytes` from the current member, and returns how many; 0 at its end.
  std::size_t read(std::span<char> bytes);
  /// How much of the file itself has been read.
  [[nodiscard]] std::uint64_t packed_bytes_read() const;

 private:
  [[noreturn]] void refuse_damage() const;

  Path path_;
  std::uint64_t max_bytes_;
  std::shared_ptr<archive> archive_;
  std::uint64_t unpacked_bytes_ = 0;
  std::size_t members_ = 0;
};

/// A file's name without the extension of a compressor: `a.mtx.gz` gives `a.mtx`.
Path without_compression(const Path& path);

}  // namespace esesim

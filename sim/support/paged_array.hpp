#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "support/scratch_file.hpp"

namespace esesim {

/// Bytes that take little memory however many they are. A few are simply held. Many lie in a
/// scratch file, behind a small cache of pages. They start as zeros, and threads may share them.
class PagedBytes {
 public:
  static constexpr std::size_t max_held_whole = std::size_t{1} << 20U;

  /// Refuses at once if the disk has no room.
  explicit PagedBytes(std::uint64_t size);

  void read(std::uint64_t first, std::span<std::byte> bytes);
  void write(std::uint64_t first, std::span<const std::byte> bytes);

 private:
  /// A place in the cache. Page p can only be in slot p mod the number of slots.
  struct Slot {
    std::optional<std::uint64_t> page;
    bool changed = false;
    std::optional<std::uint64_t> missed;  ///< the page that was last wanted here in vain
  };

  /// The place in memory of `count` bytes from `first` on, or nothing if they are to be taken from
  /// the file itself.
  std::byte* find(std::uint64_t first, std::size_t count, bool writes);
  void evict(std::size_t slot);
  std::span<std::byte> bytes_of(std::size_t slot);

  std::uint64_t size_;
  std::optional<ScratchFile> file_;  ///< unless the cache holds all
  std::vector<std::byte> cache_;
  std::vector<Slot> slots_;
  std::mutex mutex_;
};

/// `PagedBytes` as an array of numbers.
template <class T>
class PagedArray {
 public:
  /// It has `rows` x `row_size` elements, a product that may be past any integer.
  PagedArray(std::uint64_t rows, std::uint64_t row_size)
      : bytes_(row_size > 0 && rows > UINT64_MAX / sizeof(T) / row_size
                   ? UINT64_MAX
                   : rows * row_size * sizeof(T)) {}

  void read(std::uint64_t first, std::span<T> values) {
    bytes_.read(first * sizeof(T), std::as_writable_bytes(values));
  }
  std::vector<T> read(std::uint64_t first, std::size_t count) {
    std::vector<T> values(count);
    read(first, values);
    return values;
  }
  void write(std::uint64_t first, std::span<const T> values) {
    bytes_.write(first * sizeof(T), std::as_bytes(values));
  }

 private:
  PagedBytes bytes_;
};

}  // namespace esesim

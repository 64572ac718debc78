#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "support/scratch_file.hpp"

namespace esesim {

/// Bytes that take little memory however many they are. A few are simply held. Many lie in a
/// scratch file, behind a small cache of pages. They start as zeros, and threads may share them.
class PagedBytes {
 public:
  static constexpr std::size_t max_held_whole = std::size_t{1} << 20U;

  /// Refuses at once if the file's disk has no room.
  PagedBytes(std::shared_ptr<ScratchFile> file, std::uint64_t size);
  PagedBytes(const PagedBytes&) = delete;
  PagedBytes& operator=(const PagedBytes&) = delete;
  ~PagedBytes();

  void read(std::uint64_t first, std::span<std::byte> bytes);
  void write(std::uint64_t first, std::span<const std::byte> bytes);

 private:
  /// A place in the cache. Page p can only be in slot p mod the number of slots.
  struct Slot {
    std::uint64_t page = 0;
    bool changed = false;
  };

  /// Brings byte `first` into the cache, and returns it with as many of the next as are there, up
  /// to `count` in all. A caller that `writes` must fill all that it gets.
  std::span<std::byte> reach(std::uint64_t first, std::size_t count, bool writes);

  std::shared_ptr<ScratchFile> file_;
  std::uint64_t size_;
  ScratchFile::Extent extent_;
  std::uint64_t pages_filed_ = 0;  ///< Later pages have never been written to the file.
  std::vector<std::byte> cache_;
  std::vector<Slot> slots_;  ///< empty if all is held
  std::mutex mutex_;
};

/// `PagedBytes` as an array of numbers.
template <class T>
class PagedArray {
 public:
  /// It has `rows` x `row_size` elements, a product that may be past any integer.
  PagedArray(std::shared_ptr<ScratchFile> file, std::uint64_t rows, std::uint64_t row_size)
      : bytes_(std::move(file), row_size > 0 && rows > UINT64_MAX / sizeof(T) / row_size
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

#include "support/paged_array.hpp"

#include <algorithm>
#include <utility>

#include "common/types.hpp"

namespace esesim {
namespace {

constexpr std::size_t cache_page_bytes = 8192;
constexpr std::size_t cache_pages = 32;

}  // namespace

PagedBytes::PagedBytes(std::uint64_t size) : size_(size) {
  if (size <= max_held_whole) {
    cache_.resize(size);
    return;
  }
  cache_.resize(cache_pages * cache_page_bytes);
  slots_.resize(cache_pages);
  constexpr std::uint64_t past_any_disk = std::uint64_t{1} << 62U;
  file_.emplace(round_up(std::min(size, past_any_disk), cache_page_bytes));
}

std::span<std::byte> PagedBytes::bytes_of(std::size_t slot) {
  return std::span(cache_).subspan(slot * cache_page_bytes, cache_page_bytes);
}

void PagedBytes::evict(std::size_t slot) {
  if (const Slot old = std::exchange(slots_[slot], {}); old.changed) {
    file_->write(*old.page * cache_page_bytes, bytes_of(slot));
  }
}

/// A page is worth its fetch only to short accesses that follow each other through it, so it comes
/// in when it is wanted for the second time.
std::byte* PagedBytes::find(std::uint64_t first, std::size_t count, bool writes) {
  require(first + count <= size_, "an access lies outside a paged array");
  if (!file_) {
    return cache_.data() + first;
  }
  const std::uint64_t page = first / cache_page_bytes;
  const std::size_t offset = first % cache_page_bytes;
  if (offset + count > cache_page_bytes) {
    for (std::uint64_t next = page; next * cache_page_bytes < first + count; ++next) {
      if (slots_[next % cache_pages].page == next) {
        evict(next % cache_pages);
      }
    }
    return nullptr;
  }
  const std::size_t number = page % cache_pages;
  Slot& slot = slots_[number];
  if (slot.page != page) {
    const bool wanted_before = slot.missed == page;
    slot.missed = page;
    if (!wanted_before || count > cache_page_bytes / 4) {
      return nullptr;
    }
    evict(number);
    file_->read(page * cache_page_bytes, bytes_of(number));
    slot.page = page;
  }
  slot.changed |= writes;
  return &bytes_of(number)[offset];
}

void PagedBytes::read(std::uint64_t first, std::span<std::byte> bytes) {
  const std::scoped_lock lock(mutex_);
  if (const std::byte* held = find(first, bytes.size(), false)) {
    std::copy_n(held, bytes.size(), bytes.data());
  } else {
    file_->read(first, bytes);
  }
}

void PagedBytes::write(std::uint64_t first, std::span<const std::byte> bytes) {
  const std::scoped_lock lock(mutex_);
  if (std::byte* held = find(first, bytes.size(), true)) {
    std::copy_n(bytes.data(), bytes.size(), held);
  } else {
    file_->write(first, bytes);
  }
}

}  // namespace esesim

#include "support/paged_array.hpp"

#include <algorithm>
#include <utility>

#include "common/types.hpp"

namespace esesim {
namespace {

constexpr std::size_t cache_page_bytes = 8192;
constexpr std::size_t cache_pages = 32;

}  // namespace

PagedBytes::PagedBytes(std::shared_ptr<ScratchFile> file, std::uint64_t size)
    : file_(std::move(file)), size_(size) {
  if (size <= max_held_whole) {
    cache_.resize(size);
    return;
  }
  cache_.resize(cache_pages * cache_page_bytes);
  while (slots_.size() < cache_pages) {
    slots_.push_back({slots_.size()});
  }
  // Only whole pages are moved, so the last one needs room too.
  extent_ = file_->reserve(std::min(size, UINT64_MAX - cache_page_bytes) + cache_page_bytes);
}

PagedBytes::~PagedBytes() { file_->release(extent_); }

std::span<std::byte> PagedBytes::reach(std::uint64_t first, std::size_t count, bool writes) {
  require(first + count <= size_, "an access lies outside a paged array");
  if (slots_.empty()) {
    return std::span(cache_).subspan(first, count);
  }
  const std::uint64_t page = first / cache_page_bytes;
  Slot& slot = slots_[page % cache_pages];
  const auto held =
      std::span(cache_).subspan(page % cache_pages * cache_page_bytes, cache_page_bytes);
  const std::size_t offset = first % cache_page_bytes;
  const auto reached = held.subspan(offset, std::min(count, cache_page_bytes - offset));
  if (slot.page != page) {
    if (slot.changed) {
      file_->write(extent_.first + slot.page * cache_page_bytes, held);
      pages_filed_ = std::max(pages_filed_, slot.page + 1);
    }
    const bool overwritten = writes && reached.size() == held.size();
    if (page >= pages_filed_) {
      std::ranges::fill(held, std::byte());
    } else if (!overwritten) {
      file_->read(extent_.first + page * cache_page_bytes, held);
    }
    slot = {page};
  }
  slot.changed |= writes;
  return reached;
}

void PagedBytes::read(std::uint64_t first, std::span<std::byte> bytes) {
  const std::scoped_lock lock(mutex_);
  for (std::size_t done = 0; done < bytes.size();) {
    const std::span<std::byte> part = reach(first + done, bytes.size() - done, false);
    std::copy_n(part.data(), part.size(), &bytes[done]);
    done += part.size();
  }
}

void PagedBytes::write(std::uint64_t first, std::span<const std::byte> bytes) {
  const std::scoped_lock lock(mutex_);
  for (std::size_t done = 0; done < bytes.size();) {
    const std::span<std::byte> part = reach(first + done, bytes.size() - done, true);
    std::copy_n(&bytes[done], part.size(), part.data());
    done += part.size();
  }
}

}  // namespace esesim

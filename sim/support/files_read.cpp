#include "support/files_read.hpp"

#include <sys/mman.h>
#include <sys/stat.h>

#include <atomic>
#include <new>
#include <optional>
#include <span>

#include "support/error.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

constexpr std::size_t max_files_read = std::size_t{1} << 19U;

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables)
thread_local int own_output_readers = 0;

/// An open-addressed hash set in memory that forked processes share. An empty slot is 0.
std::span<std::atomic<std::uint64_t>> files_read_slots() {
  static void* const memory = mmap(nullptr, max_files_read * sizeof(std::atomic<std::uint64_t>),
                                   PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) {  // NOLINT(performance-no-int-to-ptr)
    throw std::bad_alloc();
  }
  return {static_cast<std::atomic<std::uint64_t>*>(memory), max_files_read};
}

/// Never 0; empty unless `path` leads to a regular file.
std::optional<std::uint64_t> file_identity(const Path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) {
    return std::nullopt;
  }
  constexpr std::uint64_t odd_mixer = 0x9E3779B97F4A7C15;  // keeps the devices' inodes apart
  const std::uint64_t identity = status.st_ino + (status.st_dev + 1) * odd_mixer;
  return identity == 0 ? 1 : identity;
}

/// The slot that holds `identity`, or else the empty one where it belongs.
std::atomic<std::uint64_t>& slot_of_file(std::uint64_t identity) {
  const auto slots = files_read_slots();
  for (std::size_t probe = 0; probe < slots.size(); ++probe) {
    std::atomic<std::uint64_t>& slot = slots[(identity + probe) % slots.size()];
    if (const std::uint64_t held = slot; held == identity || held == 0) {
      return slot;
    }
  }
  refuse("one command can read at most {} files", with_commas(max_files_read));
}

}  // namespace

void note_file_read(const Path& path) {
  const std::optional<std::uint64_t> identity = file_identity(path);
  if (!identity || own_output_readers > 0) {
    return;
  }
  // Another process may take the empty slot first.
  for (std::uint64_t held = 0; held != *identity;) {
    held = 0;
    if (slot_of_file(*identity).compare_exchange_strong(held, *identity)) {
      return;
    }
  }
}

bool was_read(const Path& path) {
  const std::optional<std::uint64_t> identity = file_identity(path);
  return identity && slot_of_file(*identity) == *identity;
}

void refuse_to_replace_input(const Path& output) {
  if (was_read(output)) {
    refuse("{} is one of this command's inputs, and would be overwritten", output.string());
  }
}

void share_files_read() { files_read_slots(); }

ReadingOwnOutput::ReadingOwnOutput() { ++own_output_readers; }
ReadingOwnOutput::~ReadingOwnOutput() { --own_output_readers; }

}  // namespace esesim

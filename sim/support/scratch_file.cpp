#include "support/scratch_file.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <string>

#include "support/text.hpp"

namespace esesim {
namespace {

/// Many systems keep /tmp in memory, and /var/tmp on disk.
std::string scratch_folder() {
  if (const char* chosen = std::getenv("TMPDIR"); chosen != nullptr && *chosen != '\0') {
    return chosen;
  }
  return access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

[[noreturn]] void refuse_scratch(std::string_view cause) {
  throw ScratchError(
      fmt::format("this run keeps values in temporary files, which {} cannot take ({}); set TMPDIR "
                  "to another folder, or run fewer steps or streams",
                  printable(scratch_folder()), cause));
}

/// A wide network may have more large tensors at once than the usual 1,024 open files.
void allow_all_descriptors() {
  if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
  }
}

/// Calls `pread` or `pwrite` until all the bytes have moved.
template <class Call, class Byte>
void move_all(const Call& call, int descriptor, std::uint64_t first, std::span<Byte> bytes) {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count =
        call(descriptor, &bytes[done], bytes.size() - done, static_cast<off_t>(first + done));
    if (count <= 0) {
      refuse_scratch(std::strerror(count < 0 ? errno : EIO));
    }
    done += static_cast<std::size_t>(count);
  }
}

}  // namespace

ScratchFile::ScratchFile() {
  allow_all_descriptors();
  std::string name = scratch_folder() + "/esesim-XXXXXX";
  descriptor_ = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor_ < 0) {
    refuse_scratch(std::strerror(errno));
  }
  unlink(name.c_str());
}

ScratchFile::ScratchFile(std::uint64_t size) : ScratchFile() {
  check_free_space(size);  // An allocation that fails would first fill the disk, for everyone.
  if (const int error = posix_fallocate(descriptor_, 0, static_cast<off_t>(size))) {
    refuse_scratch(std::strerror(error));
  }
}

ScratchFile::~ScratchFile() { close(descriptor_); }

void ScratchFile::require_room(std::uint64_t size) { ScratchFile().check_free_space(size); }

void ScratchFile::check_free_space(std::uint64_t size) const {
  struct statvfs disk {};
  // A file system with no fixed size has no blocks.
  if (fstatvfs(descriptor_, &disk) == 0 && disk.f_blocks > 0 &&
      size / disk.f_frsize >= disk.f_bavail) {
    refuse_scratch(fmt::format("they need {} MiB more, and it has {} free",
                               with_commas((size >> 20U) + 1),
                               with_commas((disk.f_bavail * disk.f_frsize) >> 20U)));
  }
}

void ScratchFile::read(std::uint64_t first, std::span<std::byte> bytes) const {
  move_all(pread, descriptor_, first, bytes);
}

void ScratchFile::write(std::uint64_t first, std::span<const std::byte> bytes) const {
  move_all(pwrite, descriptor_, first, bytes);
}

}  // namespace esesim

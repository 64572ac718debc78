#include "support/scratch_file.hpp"

#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "support/error.hpp"
#include "support/text.hpp"

namespace esesim {

ScratchFile::~ScratchFile() {
  if (descriptor_ >= 0) {
    close(descriptor_);
  }
}

/// Many systems keep /tmp in memory, and /var/tmp on disk.
void ScratchFile::open() {
  const char* chosen = std::getenv("TMPDIR");
  const char* usual = access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
  folder_ = chosen != nullptr && *chosen != '\0' ? chosen : usual;
  std::string name = folder_ + "/esesim-XXXXXX";
  descriptor_ = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor_ < 0) {
    refuse_for(std::strerror(errno));
  }
  unlink(name.c_str());
}

void ScratchFile::refuse_for(std::string_view cause) const {
  refuse(
      "a run this long keeps values in a temporary file, which {} cannot take ({}); set TMPDIR "
      "to another folder, or use --timing-only",
      printable(folder_), cause);
}

ScratchFile::Extent ScratchFile::reserve(std::uint64_t size) {
  const std::scoped_lock lock(mutex_);
  if (descriptor_ < 0) {
    open();
  }
  // An allocation that fails would first fill the disk, for everyone else too.
  struct statvfs disk {};
  if (fstatvfs(descriptor_, &disk) == 0 && disk.f_blocks > 0 &&
      size / disk.f_frsize >= disk.f_bavail) {
    refuse_for(fmt::format("it has {} MiB free, and one array needs {}",
                           with_commas((disk.f_bavail * disk.f_frsize) >> 20U),
                           with_commas(size >> 20U)));
  }
  const Extent extent{end_, size};
  if (const int error =
          posix_fallocate(descriptor_, static_cast<off_t>(end_), static_cast<off_t>(size))) {
    refuse_for(std::strerror(error));
  }
  end_ += size;
  return extent;
}

void ScratchFile::release(const Extent& extent) const {
  if (extent.size > 0) {
    fallocate(descriptor_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
              static_cast<off_t>(extent.first), static_cast<off_t>(extent.size));
  }
}

template <class Call, class Byte>
void ScratchFile::move_all(const Call& call, std::uint64_t first, std::span<Byte> bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count =
        call(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(first + done));
    if (count <= 0) {
      refuse_for(std::strerror(count < 0 ? errno : EIO));
    }
    done += static_cast<std::size_t>(count);
  }
}

void ScratchFile::read(std::uint64_t first, std::span<std::byte> bytes) const {
  move_all(pread, first, bytes);
}

void ScratchFile::write(std::uint64_t first, std::span<const std::byte> bytes) const {
  move_all(pwrite, first, bytes);
}

}  // namespace esesim

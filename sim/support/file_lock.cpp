#include "support/file_lock.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "support/text.hpp"

namespace esesim {
namespace {

struct flock whole_file_lock() {
  struct flock lock {};
  lock.l_type = F_WRLCK;
  lock.l_whence = SEEK_SET;
  return lock;
}

/// Whether `name` is a temporary's, of a process that does not run on this host.
bool names_ended_process(const std::string& name) {
  const std::vector<std::string> parts = split(name, '-');
  const auto made_of = [](const std::string& text, const char* letters) {
    return !text.empty() && text.find_first_not_of(letters) == std::string::npos;
  };
  const bool temporary =
      (parts.size() == 2 || (parts.size() == 3 && made_of(parts[2], "0123456789abcdef"))) &&
      parts[0] == ".esesim" && made_of(parts[1], "0123456789");
  if (!temporary) {
    return false;
  }
  // Unlike a signal, this also sees that a process has ended before its parent has waited for it.
  std::error_code error;
  const Path program = std::filesystem::read_symlink("/proc/" + parts[1] + "/exe", error);
  return program.empty() && error == std::errc::no_such_file_or_directory;
}

/// A process on another host shows only by its lock.
bool is_surely_unlocked(const Path& file) {
  const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  if (descriptor < 0) {
    return false;
  }
  struct flock lock = whole_file_lock();
  const bool unlocked = fcntl(descriptor, F_GETLK, &lock) == 0 && lock.l_type == F_UNLCK;
  close(descriptor);
  return unlocked;
}

}  // namespace

bool try_lock(int descriptor) {
  struct flock lock = whole_file_lock();
  return fcntl(descriptor, F_SETLK, &lock) == 0 || (errno != EACCES && errno != EAGAIN);
}

void remove_abandoned_files(const Path& folder) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  for (const fs::directory_entry& entry :
       fs::directory_iterator(folder.empty() ? "." : folder, ignored)) {
    if (names_ended_process(entry.path().filename()) && is_surely_unlocked(entry.path())) {
      fs::remove_all(entry.path(), ignored);
    }
  }
}

}  // namespace esesim

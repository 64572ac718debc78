#include "support/output_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <random>

#include "support/error.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

/// A temporary file that a signal handler has to remove. A forked child leaves its parent's files
/// alone.
struct Temporary {
  std::atomic<const char*> path;
  pid_t owner = 0;
};
std::array<Temporary, 64> temporaries;  // any more are left to `remove_abandoned_files`

void replace_temporary(const char* old_path, const char* new_path) {
  for (Temporary& slot : temporaries) {
    if (slot.path == old_path) {
      slot.owner = getpid();
      slot.path = new_path;
      return;
    }
  }
}

void remove_temporaries_and_end(int number) {
  for (const Temporary& slot : temporaries) {
    if (slot.path != nullptr && slot.owner == getpid()) {
      unlink(slot.path);
    }
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

/// Gives the signals that end a program to `handler`, and returns their earlier handlers. Those
/// that are ignored, as under nohup, stay so.
std::map<int, void (*)(int)> handle_ending_signals(void (*handler)(int)) {
  std::map<int, void (*)(int)> earlier;
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    earlier[number] = std::signal(number, handler);
    if (earlier[number] == SIG_IGN) {
      std::signal(number, SIG_IGN);
    }
  }
  return earlier;
}

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables)
volatile std::sig_atomic_t deferred_signal = 0;

/// Whether `file` is named as a temporary is, for a process that does not run on this host.
bool names_ended_process(const Path& file) {
  const std::vector<std::string> parts = split(file.filename().string(), '-');
  const auto made_of = [](const std::string& text, const char* letters) {
    return !text.empty() && text.find_first_not_of(letters) == std::string::npos;
  };
  const bool ends_well =
      parts.size() == 2 || (parts.size() == 3 && made_of(parts[2], "0123456789abcdef"));
  if (!ends_well || parts[0] != ".esesim" || !made_of(parts[1], "0123456789")) {
    return false;
  }
  // Unlike a signal, this also sees that a process has ended before its parent has waited for it.
  std::error_code error;
  const Path program = std::filesystem::read_symlink("/proc/" + parts[1] + "/exe", error);
  return program.empty() && error == std::errc::no_such_file_or_directory;
}

struct flock whole_file_lock() {
  struct flock lock {};
  lock.l_type = F_WRLCK;
  lock.l_whence = SEEK_SET;
  return lock;
}

/// A process on another host shows only by its lock.
bool is_surely_unlocked(const Path& file) {
  const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  struct flock lock = whole_file_lock();
  const bool unlocked = fcntl(descriptor, F_GETLK, &lock) == 0 && lock.l_type == F_UNLCK;
  close(descriptor);
  return unlocked;
}

}  // namespace

OutputFile::OutputFile(Path path) : path_(std::move(path)) {
  namespace fs = std::filesystem;
  if (path_ == "-" || path_ == "/dev/stdout") {
    file_ = stdout;
    return;
  }
  std::error_code ignored;
  const fs::file_status status = fs::status(path_, ignored);
  if (path_.empty() || (fs::exists(status) && !fs::is_regular_file(status))) {
    file_ = std::fopen(path_.c_str(), "wb");
    check(file_ != nullptr);
    return;
  }
  check(!fs::exists(status) || access(path_.c_str(), W_OK) == 0);
  target_ = fs::exists(status) ? fs::canonical(path_) : path_;
  temporary_ =
      target_.parent_path() / fmt::format(".esesim-{}-{:08x}", getpid(), std::random_device()());
  replace_temporary(nullptr, temporary_.c_str());
  file_ = std::fopen(temporary_.c_str(), "wb");
  if (file_ == nullptr) {
    replace_temporary(temporary_.c_str(), nullptr);
    check(false);
  }
  try_lock(fileno(file_));  // so that a command on another host does not take it for abandoned
  if (fs::exists(status)) {
    fs::permissions(temporary_, status.permissions(), ignored);
  }
}

OutputFile::~OutputFile() {
  if (file_ != nullptr && file_ != stdout) {
    std::fclose(file_);
  }
  if (!temporary_.empty()) {
    unlink(temporary_.c_str());
    replace_temporary(temporary_.c_str(), nullptr);
  }
}

void OutputFile::write(std::string_view bytes) {
  check(bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), file_) == bytes.size());
}

void OutputFile::finish() {
  if (temporary_.empty()) {
    check(std::fflush(file_) == 0);
  } else if (file_ != nullptr) {
    check(std::fclose(std::exchange(file_, nullptr)) == 0);
  }
}

void OutputFile::commit() {
  finish();
  check(temporary_.empty() || std::rename(temporary_.c_str(), target_.c_str()) == 0);
}

void OutputFile::check(bool succeeded) const {
  if (!succeeded) {
    refuse("cannot write {}: {}", is_standard_output() ? "standard output" : path_.string(),
           std::strerror(errno));
  }
}

void write_file(const Path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

void remove_temporaries_on_signals() {
  handle_ending_signals(remove_temporaries_and_end);
  std::signal(SIGXFSZ, SIG_IGN);  // a file size limit is then a write error like any other
}

DeferredSignals::DeferredSignals()
    : earlier_(handle_ending_signals([](int number) { deferred_signal = number; })) {}

DeferredSignals::~DeferredSignals() {
  for (const auto& [number, handler] : earlier_) {
    std::signal(number, handler);
  }
  if (any()) {
    std::raise(deferred_signal);
  }
}

bool DeferredSignals::any() { return deferred_signal != 0; }

void remove_abandoned_files(const Path& folder) {
  std::error_code ignored;
  for (const auto& file : std::filesystem::directory_iterator(folder / ".", ignored)) {
    if (names_ended_process(file) && is_surely_unlocked(file)) {
      std::filesystem::remove_all(file, ignored);
    }
  }
}

bool try_lock(int descriptor) {
  struct flock lock = whole_file_lock();
  return fcntl(descriptor, F_SETLK, &lock) == 0 || (errno != EACCES && errno != EAGAIN);
}

}  // namespace esesim

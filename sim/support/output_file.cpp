#include "support/output_file.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <random>

#include "support/error.hpp"
#include "support/file_lock.hpp"

namespace esesim {
namespace {

/// What a signal handler removes. A forked child leaves its parent's files alone.
struct Temporary {
  std::atomic<const char*> path;
  pid_t owner = 0;
};
std::array<Temporary, 64>
    temporaries;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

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

void OutputFile::flush() { check(std::fflush(file_) == 0); }

void OutputFile::commit() {
  flush();
  if (!temporary_.empty()) {
    check(std::fclose(std::exchange(file_, nullptr)) == 0);
    check(std::rename(temporary_.c_str(), target_.c_str()) == 0);
  }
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
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    if (std::signal(number, remove_temporaries_and_end) == SIG_IGN) {
      std::signal(number, SIG_IGN);
    }
  }
  std::signal(SIGXFSZ, SIG_IGN);  // a file size limit is then a write error like any other
}

}  // namespace esesim

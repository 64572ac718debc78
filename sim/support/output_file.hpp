#pragma once

#include <cstdio>
#include <map>
#include <string_view>

#include "support/files.hpp"

namespace esesim {

/// A file that appears whole or not at all. Text goes to a temporary file beside it, which `commit`
/// renames; an earlier file stays as it was if the run fails or is interrupted. The path `-` is
/// standard output, and devices and pipes are written directly.
///
/// Open outputs before long work, so that a bad path is refused at once. With several outputs,
/// `finish` them all before the first `commit`.
class OutputFile {
 public:
  explicit OutputFile(Path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  /// Ends the writing, and gives up the file's descriptor. A full disk shows here at the latest.
  void finish();
  /// Finishes the file, and puts it in the place of any earlier one.
  void commit();

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] bool is_standard_output() const { return file_ == stdout; }

 private:
  void check(bool succeeded) const;

  Path path_;
  Path target_;     ///< `path_` with links followed
  Path temporary_;  ///< empty if there is none
  std::FILE* file_ = nullptr;
};

/// Writes and commits an `OutputFile` in one step.
void write_file(const Path& path, std::string_view bytes);

/// Makes Ctrl-C, SIGTERM, SIGHUP and a closed pipe remove temporary files before they end the
/// program.
void remove_temporaries_on_signals();

/// While this lives, those signals are only noted, so that the caller can clean up more than files.
/// Then they take their usual course.
class DeferredSignals {
 public:
  DeferredSignals();
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;
  ~DeferredSignals();

  /// Whether one has come.
  static bool any();

 private:
  std::map<int, void (*)(int)> earlier_;
};

/// Removes the temporary files and folders, named `.esesim-PID` or `.esesim-PID-HEX`, that killed
/// commands left in `folder`.
void remove_abandoned_files(const Path& folder);

/// Locks a file that is open for writing, and returns false if another process holds it. A file
/// system without locks grants them all. These are POSIX record locks, so they hold across NFS, do
/// not pass to forked jobs, and end with the process however it ends. They also end when the
/// process closes any descriptor of the file.
bool try_lock(int descriptor);

}  // namespace esesim

#pragma once

#include <list>
#include <set>

#include "cli/command.hpp"
#include "support/json_fwd.hpp"
#include "support/output_file.hpp"

namespace esesim {

/// The files that one command writes. They replace earlier ones together, at the end, and never
/// replace a file that the command has read.
class Outputs {
 public:
  /// Opens the file of `--json`, if the command was given one.
  explicit Outputs(const Arguments& arguments) : arguments_(arguments) { json_ = open("json"); }

  /// Opens the file that an option names, or returns null if the option is not given.
  OutputFile* open(const std::string& option);
  /// Opens one of the files of an option that repeats.
  OutputFile& open_named(const std::string& option, const Path& path);
  /// Opens a file whose name the command has chosen.
  OutputFile& open_path(const Path& path);

  /// Writes the file of `--json`, if there is one.
  void write_json(const Json& json);
  /// The folder of that file, which paths in it are relative to.
  [[nodiscard]] Path json_folder() const {
    return json_ != nullptr ? json_->path().parent_path() : "";
  }
  /// Rewrites a file that the command has read for that purpose.
  void rewrite(const Path& path, std::string_view text);

  /// Refuses if an output would replace a file that has been read so far. `commit` does so too, but
  /// a command calls this before long work.
  void protect() const;
  /// Puts the files in place, and prints `text` unless one of them goes to standard output.
  void commit(std::string_view text);

 private:
  OutputFile& add(const Path& path);

  const Arguments& arguments_;
  std::list<OutputFile> files_;
  OutputFile* json_ = nullptr;
  std::vector<Path> guarded_;  ///< the outputs that must not be inputs
  std::set<Path> targets_;     ///< the outputs, with links followed
  std::set<Path> cleared_;     ///< the folders that have been cleared of abandoned files
};

}  // namespace esesim

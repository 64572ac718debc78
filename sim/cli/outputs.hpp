#pragma once

#include <list>
#include <set>

#include "cli/command.hpp"
#include "support/output_file.hpp"

namespace esesim {

/// The files that one command writes. They replace earlier ones together, at the end, and never
/// replace a file that the command has read.
class Outputs {
 public:
  explicit Outputs(const Arguments& arguments) : arguments_(arguments) {}

  /// The file that an option names, or null if it is not given.
  OutputFile* open(const std::string& option);
  /// One of the files that an option names.
  OutputFile& open_named(const std::string& option, const Path& path);
  /// A file whose name the command has chosen.
  OutputFile& open_path(const Path& path);
  /// For a file that the command has read in order to rewrite it.
  OutputFile& open_for_update(const Path& path);
  /// Refuses now, before long work, if an output would replace a file that has been read so far,
  /// or one of `inputs`.
  void protect(const std::vector<Path>& inputs = {}) const;
  /// Prints `text` too, unless a file goes to standard output.
  void commit(std::string_view text);

 private:
  OutputFile& add(const Path& path);

  const Arguments& arguments_;
  std::list<OutputFile> files_;
  std::vector<Path> guarded_;  ///< the outputs that must not be inputs
  std::set<Path> targets_;     ///< the outputs, with links followed
  std::set<Path> cleared_;     ///< the folders that have been cleared of abandoned files
};

}  // namespace esesim

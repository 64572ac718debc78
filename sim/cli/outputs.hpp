#pragma once

#include <list>

#include "cli/command.hpp"
#include "support/output_file.hpp"

namespace esesim {

/// The files that one command writes. They replace earlier ones together, at the end.
class Outputs {
 public:
  explicit Outputs(const Arguments& arguments) : arguments_(arguments) {}

  /// The file that an option names, or null if it is not given.
  OutputFile* open(const std::string& option);
  OutputFile& open_path(const Path& path);
  /// Refuses if an output would replace one of these, or a file that the command line reads.
  void protect(std::vector<Path> inputs) const;
  /// Prints `text` too, unless a file goes to standard output.
  void commit(std::string_view text);

 private:
  const Arguments& arguments_;
  std::list<OutputFile> files_;
};

}  // namespace esesim

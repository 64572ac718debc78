#include "support/embedded.hpp"

#include "support/files.hpp"

namespace esesim {

std::optional<std::string_view> embedded_text(std::string_view name) {
  for (const EmbeddedFile& file : embedded_files()) {
    if (file.name == name) {
      return file.text;
    }
  }
  return std::nullopt;
}

std::vector<std::string> embedded_stems(std::string_view folder) {
  std::vector<std::string> stems;
  for (const EmbeddedFile& file : embedded_files()) {
    if (const Path path(file.name); path.parent_path() == folder) {
      stems.push_back(path.stem());
    }
  }
  return stems;
}

std::string version() { return ESESIM_VERSION; }

}  // namespace esesim

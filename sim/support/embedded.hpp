#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// What the build puts into the program: presets, the pages' scripts, and its version.
namespace esesim {

/// A file built into the program, named by its path in the source tree.
struct EmbeddedFile {
  std::string_view name;
  std::string_view text;
};

/// All of them. The build generates this function.
std::span<const EmbeddedFile> embedded_files();

std::optional<std::string_view> embedded_text(std::string_view name);
/// The names, without folder or extension, of the files in `folder`.
std::vector<std::string> embedded_stems(std::string_view folder);

/// The version, as "major.minor.patch".
std::string version();

}  // namespace esesim

#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <span>
#include <string>

namespace esesim {

using Path = std::filesystem::path;

/// Absolute, with the links among its folders followed.
Path absolute_path(const Path& path);

/// Opens a file for binary reading, or refuses with the reason.
std::ifstream open_input(const Path& path);
/// A whole file, if it has at most `most_bytes`.
std::string read_file(const Path& path, std::uint64_t most_bytes);

/// 16 hexadecimal digits (XXH3), for telling changed data from unchanged.
std::string hash_bytes(std::span<const std::byte> bytes);
std::string hash_file(const Path& path);

}  // namespace esesim

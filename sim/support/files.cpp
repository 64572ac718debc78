#include "support/files.hpp"

#include <xxhash.h>

#include <cerrno>
#include <cstring>
#include <memory>
#include <vector>

#include "support/error.hpp"
#include "support/files_read.hpp"

namespace esesim {
namespace {

template <class Take>
void each_chunk(const Path& path, const Take& take) {
  std::ifstream file = open_input(path);
  std::vector<char> chunk(std::size_t{1} << 16U);
  while (file.read(chunk.data(), static_cast<std::streamsize>(chunk.size())).gcount() > 0) {
    take(std::string_view(chunk.data(), static_cast<std::size_t>(file.gcount())));
  }
  if (file.bad()) {
    refuse("cannot read {}: {}", path.string(), std::strerror(errno));
  }
}

}  // namespace

Path absolute_path(const Path& path) {
  std::error_code error;
  const Path absolute = std::filesystem::absolute(path, error);
  const Path folder = std::filesystem::weakly_canonical(absolute.parent_path(), error);
  return error ? absolute : folder / absolute.filename();
}

std::ifstream open_input(const Path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file || std::filesystem::is_directory(path)) {
    refuse("cannot read {}: {}", path.string(), std::strerror(file ? EISDIR : errno));
  }
  note_file_read(path);
  return file;
}

std::string read_file(const Path& path, std::uint64_t most_bytes) {
  std::error_code no_size;
  const std::uint64_t size = std::filesystem::file_size(path, no_size);
  const auto check = [&](std::uint64_t bytes) {
    if (bytes > most_bytes) {
      refuse("{} is larger than the limit of {} MiB", path.string(), most_bytes >> 20U);
    }
  };
  std::string text;
  if (!no_size) {
    check(size);
    text.reserve(size);
  }
  each_chunk(path, [&](std::string_view chunk) { check(text.append(chunk).size()); });
  return text;
}

std::string hash_bytes(std::span<const std::byte> bytes) {
  return fmt::format("{:016x}", XXH3_64bits(bytes.data(), bytes.size()));
}

std::string hash_file(const Path& path) {
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(),
                                                                       XXH3_freeState);
  XXH3_64bits_reset(state.get());
  each_chunk(path, [&](std::string_view chunk) {
    XXH3_64bits_update(state.get(), chunk.data(), chunk.size());
  });
  return fmt::format("{:016x}", XXH3_64bits_digest(state.get()));
}

}  // namespace esesim

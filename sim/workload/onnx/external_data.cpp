#include "workload/onnx/external_data.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace esesim::importer {

std::string ExternalData::read(const std::map<std::string, std::string>& entries,
                               std::size_t size) {
  const auto entry = [&](const std::string& key, const std::string& otherwise) {
    return entries.contains(key) ? entries.at(key) : otherwise;
  };
  const auto number = [&](const std::string& key, std::size_t otherwise) {
    return static_cast<std::uint64_t>(
        parse_integer(key, entry(key, std::to_string(otherwise)), 0, std::int64_t{1} << 48));
  };
  const std::string location = entry("location", "");
  std::error_code error;
  const Path path = std::filesystem::weakly_canonical(folder_ / location, error);
  const Path inside = path.lexically_relative(folder_);
  if (error || Path(location).is_absolute() || inside.empty() || *inside.begin() == "..") {
    refuse("its external data '{}' is outside the model's folder", location);
  }
  const std::uint64_t file_size = std::filesystem::file_size(path, error);
  if (error) {
    refuse("cannot read its external data {}: {}", path.string(), error.message());
  }
  if (number("length", size) != size) {
    refuse("its shape needs {} bytes, but its external data has {}", size, number("length", size));
  }
  const std::uint64_t offset = number("offset", 0);
  if (offset + size > file_size) {
    refuse("{} is truncated: it has {} bytes of {}", path.string(), file_size, offset + size);
  }
  // Tied weights may share their bytes, but a small file may not stand for a huge model.
  bytes_read_[path] += size;
  if (bytes_read_[path] > 4 * file_size) {
    refuse("the tensors in {} overlap too often", path.string());
  }
  std::string bytes(size, '\0');
  if (!open_input(path)
           .seekg(static_cast<std::streamoff>(offset))
           .read(bytes.data(), static_cast<std::streamsize>(size))) {
    refuse("cannot read its external data {}", path.string());
  }
  return bytes;
}

std::vector<Path> ExternalData::files() const {
  std::vector<Path> paths;
  paths.reserve(bytes_read_.size());
  for (const auto& [path, bytes] : bytes_read_) {
    paths.push_back(path);
  }
  return paths;
}

}  // namespace esesim::importer

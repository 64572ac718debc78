#pragma once

#include <map>
#include <vector>

#include "support/files.hpp"

namespace esesim::importer {

/// The files beside a model that hold its large tensors.
class ExternalData {
 public:
  explicit ExternalData(const Path& model) : folder_(absolute_path(model).parent_path()) {}

  /// The bytes that a tensor's entries `location`, `offset` and `length` describe. Refuses any
  /// that are not `size` many, or not within the model's folder.
  std::string read(const std::map<std::string, std::string>& entries, std::size_t size);
  [[nodiscard]] std::vector<Path> files() const;

 private:
  Path folder_;
  std::map<Path, std::uint64_t> bytes_read_;
};

}  // namespace esesim::importer
